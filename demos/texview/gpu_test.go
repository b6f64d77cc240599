package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/texstream/texstream/cudatex"
	"github.com/texstream/texstream/demos/texview/internal/filter"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/testing/reference"
	"github.com/texstream/texstream/internal/testing/testenv"
)

func needGPU(t *testing.T) {
	if _, err := cudatex.Devices(); err != nil {
		testenv.NoGPU(t, err)
	}
}

func newGPUDesk(t *testing.T) *desk {
	needGPU(t)
	return newDesk(t)
}

// onCUDA runs texview, and checks that a kernel did the work.
func (d *desk) onCUDA(line string) stats {
	d.Helper()
	expect(d, "messages", d.run(line+" --cuda on --stats s.json").stderr.String(), "")
	s := d.stats("s.json")
	expect(d, "a kernel ran", s.CUDA && s.Route != "", true)
	return s
}

func TestCUDAWithEveryUploadPath(t *testing.T) {
	for _, upload := range []string{"persistent", "shared", "map", "orphan", "subdata", "direct", "cuda"} {
		t.Run(upload, func(t *testing.T) {
			d := newGPUDesk(t)
			in := d.clip("in.y4m", 174, 101, 24, "F25:1")
			expect(d, "upload", d.onCUDA("in.y4m --filter invert --output out.rgba --upload "+upload).Upload, upload)
			d.holds("out.rgba", 1, each(in, (*reference.Image).Invert)...)
		})
	}
}

func TestCUDAUploadWithoutAKernel(t *testing.T) {
	d := newGPUDesk(t)
	in := d.clip("in.y4m", 174, 101, 5, "F100:1")
	d.run("in.y4m --upload cuda --display none --fast --record out.rgba --stats s.json")
	d.holds("out.rgba", 1, in...)
	expect(d, "cuda", d.stats("s.json").CUDA, false)
}

// TestEveryFilter covers the kernels and, on any machine, their twins.
func TestEveryFilter(t *testing.T) {
	const w, h = 48, 30
	in := noise(w, h, 1)
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, 2), }\n", h, w)
	npy := append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...)
	for i := range w * h {
		npy = must(binary.Append(npy, binary.LittleEndian, []float32{float32(w - 1 - i%w), float32(i / w)}))
	}
	mosaic := reference.Random(frame.Desc{Format: frame.BayerRGGB8, Width: w, Height: h}, 0, 2)
	inputs := map[string]string{"develop": fmt.Sprintf("in.raw --raw bayer_rggb8:%dx%d", w, h)}
	cases := map[string]struct {
		args string
		want *reference.Image
	}{
		"develop":   {"=balance=1.5,1,2,gamma=1", reference.Development{Gains: [3]float64{1.5, 1, 2}, Gamma: 1}.Develop(mosaic)},
		"invert":    {"", in.Invert()},
		"sobel":     {"", in.Sobel()},
		"convert":   {"", in},
		"blur":      {"=1.5", in.Blur(1.5)},
		"resize":    {"=20x41:bicubic", in.Scale(20, 41, reference.Bicubic)},
		"lut":       {"=swap.cube", swapRedAndBlue(in)},
		"undistort": {"=50,50,24,15,-0.2", in.Undistort(50, 50, 24, 15, -0.2)},
		"warp":      {"=1,0.25,2,0,1,1,0,0,1", in.Warp(w, h, [9]float64{1, 0.25, 2, 0, 1, 1, 0, 0, 1})},
		"crop":      {"=20x9+3+4", in.Crop(image.Rect(3, 4, 23, 13))},
		"adjust":    {"=brightness=0.1,contrast=0.2,saturation=-0.3,hue=40,gamma=0.8", in.Adjust(0.1, 0.2, -0.3, 40, 0.8)},
		"sharpen":   {"=2", in.Sharpen(2, 1)},
		"threshold": {"", in.Threshold(127)},
		"median":    {"=5", in.Median(5)},
		"erode":     {"", in.Erode(3)},
		"dilate":    {"=7", in.Dilate(7)},
		"fisheye":   {"=30,31,24,15,-0.2,0.1:0.8", in.Fisheye(30, 31, 24, 15, 0.8, [4]float64{-0.2, 0.1})},
		"remap":     {"=flip.npy", in.Orient(frame.FlipH)},
	}
	for _, f := range filter.List() {
		c, known := cases[f.Name]
		if !known {
			t.Errorf("the filter %s has no case", f.Name)
			continue
		}
		for cuda, open := range map[string]func(*testing.T) *desk{"on": newGPUDesk, "off": newDesk} {
			t.Run(f.Name+"/cuda="+cuda, func(t *testing.T) {
				d := open(t)
				d.writePNG("in.png", in)
				d.write("in.raw", mosaic.Planes[0].Data)
				d.write("flip.npy", npy)
				d.write("swap.cube", []byte("LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n"))
				d.run(cmp.Or(inputs[f.Name], "in.png")+" --output out.rgba --stats s.json --filter", f.Name+c.args, "--cuda", cuda)
				d.holds("out.rgba", 1, c.want)
				expect(d, "a kernel ran", d.stats("s.json").CUDA, cuda == "on")
			})
		}
	}
}

func TestCUDAChainOnAGrid(t *testing.T) {
	d := newGPUDesk(t)
	a, b := noise(40, 20, 1), noise(20, 20, 2)
	d.writePNG("a.png", a)
	d.writePNG("b.png", b)
	d.bring("swap.cu")
	d.bring("swap.glsl")
	d.onCUDA("a.png b.png --filter invert --kernel swap.cu --filter convert --shader swap.glsl --kernel swap.cu --filter sobel --output out.rgba")
	want := each([]*reference.Image{a, b}, func(m *reference.Image) *reference.Image { return swapRedAndBlue(m.Invert()).Sobel() })
	d.holds("out.rgba", 1, montage(80, 20, map[image.Point]*reference.Image{{0, 0}: want[0], {50, 0}: want[1]}))
}

func TestCUDAFollowsChangesOfSize(t *testing.T) {
	for _, upload := range []string{"persistent", "cuda"} {
		t.Run(upload, func(t *testing.T) {
			d := newGPUDesk(t)
			pictures := []*reference.Image{noise(30, 10, 1), noise(7, 50, 2), noise(300, 200, 3)}
			for i, m := range pictures {
				d.writePNG(fmt.Sprintf("in/%d.png", i), m)
			}
			d.onCUDA("in --filter invert --output out%d.png --upload " + upload)
			for i, m := range pictures {
				reference.Check(t, d.readPNG(fmt.Sprintf("out%d.png", i+1)), m.Invert(), 0)
			}
		})
	}
}

func TestCUDAKernelKnowsTheTime(t *testing.T) {
	d := newGPUDesk(t)
	d.write("clock.cu", []byte(`#include "texstream.cuh"
		__global__ void stamp(ts_picture in, ts_canvas out, float time) { int2 p = ts_pixel(); ts_write(out, p.x, p.y, make_float4(time, 0, 0, 1)); }`))
	d.onCUDA("pattern:bars:2x2 --rate 5 --frames 2 --filter invert --kernel clock.cu --output out.rgba")
	d.holds("out.rgba", 0, flat(2, 2, [4]float64{0, 0, 0, 1}), flat(2, 2, [4]float64{0.2, 0, 0, 1}))
}

//go:embed examples
var examples embed.FS

func TestCUDAExamplesAgree(t *testing.T) {
	d := newGPUDesk(t)
	check(os.CopyFS(d.dir, examples))
	const in = "pattern:corners:64x48 --frames 2 "
	d.run(in + "--shader examples/ripple.glsl --output glsl.rgba")
	d.onCUDA(in + "--kernel examples/ripple.cu --output cuda.rgba")
	want := d.frames("glsl.rgba", 64, 48)
	expect(d, "the rings move", bytes.Equal(packed(want[0]), packed(want[1])), false)
	d.holds("cuda.rgba", 1, reference.Decode(want[0]), reference.Decode(want[1]))
}

func TestCUDAKernelReloads(t *testing.T) {
	testReload(newGPUDesk(t), "--kernel", "swap.cu", strings.NewReplacer("c.z, c.y, c.x", "c.x, c.y, c.z"), map[string]*strings.Replacer{
		"ts_fetc":     strings.NewReplacer("ts_fetch", "ts_fetc"),
		signatureHint: strings.NewReplacer("ts_canvas out", "ts_canvas out, int a, int b"),
	})
}

const signatureHint = "filter(ts_picture in, ts_canvas out)"

// endsTheRun has a kernel misbehave in its trial on loading, and on the second frame.
func endsTheRun(t *testing.T, newDesk func(*testing.T) *desk, misdeed, message string) {
	needGPU(t)
	for name, c := range map[string]struct{ when, flags string }{
		"loading": {"true", "--output out.rgba --frames 3"},
		"showing": {"time > 0", "--display none"},
		"writing": {"time > 0", "--output out.rgba --frames 3"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write("bad.cu", fmt.Appendf(nil, `#include "texstream.cuh"
				__global__ void filter(ts_picture in, ts_canvas out, float time) { if (%s) %s }`, c.when, misdeed))
			d.command("pattern:bars:16x8 --kernel bad.cu "+c.flags).start().exits(1).says("bad.cu: ", message)
			expect(d, "files", len(d.glob("*")), 1)
		})
	}
}

func TestCUDAKernelFaultEndsTheRun(t *testing.T) {
	oneAtATime := func(t *testing.T) *desk { return &desk{T: t, dir: t.TempDir()} }
	endsTheRun(t, oneAtATime, "__trap();", "a kernel faulted; the CUDA context is lost")
}

func TestCUDAKernelHangEndsTheRun(t *testing.T) {
	endsTheRun(t, newDesk, "for (long long start = clock64(); clock64() - start < 200000000000;) {}", "the kernel is stuck")
}

func TestCUDAInInfo(t *testing.T) {
	d := newGPUDesk(t)
	info := d.run("--info").stdout.String()
	expect(d, info, strings.Contains(info, "route; --upload cuda works"), true)
}
