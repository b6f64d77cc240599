package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/testing/reference"
	"github.com/texstream/texstream/internal/testing/testenv"
	"github.com/texstream/texstream/source"
)

func TestEveryUploadPathWritesEveryFrame(t *testing.T) {
	d := newDesk(t)
	want := d.clip("in.y4m", 67, 35, 20, "F30:1")
	for _, upload := range []string{"persistent", "shared", "map", "orphan", "subdata", "direct"} {
		d.run("--UPLOAD", strings.ToUpper(upload), "in.y4m", "--output", upload+".rgba", "--stats", "s.json")
		d.holds(upload+".rgba", 1, want...)
		expect(d, upload+" gives the same bytes", bytes.Equal(d.read(upload+".rgba"), d.read("persistent.rgba")), true)
		s := d.stats("s.json")
		expect(d, "stats", fmt.Sprint(s.Frames, s.Dropped, s.CUDA, s.Upload, s.Renderer != ""), fmt.Sprint(20, 0, false, upload, true))
	}
}

func TestGeometry(t *testing.T) {
	d := newDesk(t)
	in := noise(40, 20, 1)
	d.writePNG("in.png", in)
	for flags, want := range map[string]*reference.Image{
		"--rotate 90":                    in.Orient(frame.Rotate90),
		"--rotate -90 --flip H":          in.Orient(frame.Rotate270).Orient(frame.FlipH),
		"--flip v":                       in.Orient(frame.FlipV),
		"--size 31x47":                   in.Scale(31, 47, reference.Bilinear),
		"--size 57x13 --scaler Lanczos":  in.Scale(57, 13, reference.Lanczos),
		"--size 40x40 --fit inside":      montage(40, 40, map[image.Point]*reference.Image{{0, 10}: in}),
		"--size 20x20 --fit fill":        montage(20, 20, map[image.Point]*reference.Image{{-10, 0}: in}),
		"--filter resize=10x30 --flip h": in.Scale(10, 30, reference.Bilinear).Orient(frame.FlipH),
	} {
		t.Run(flags, func(t *testing.T) {
			d.in(t).run("in.png --output out.png " + flags)
			reference.Check(t, d.readPNG("out.png"), want, 1)
		})
	}
}

func TestTransparencyIsWrittenExactly(t *testing.T) {
	d := newDesk(t)
	in := reference.Decode(reference.Random(frame.Desc{Format: frame.RGBA, Width: 19, Height: 7}, 0, 1))
	d.writePNG("in.png", in)
	d.run("in.png --output out.png")
	reference.Check(t, d.readPNG("out.png"), in, 0)
	d.run("in.png --rotate 180 --output out.rgba")
	d.holds("out.rgba", 0, in.Orient(frame.Rotate180))
}

func TestAClearPixelHasOneColourWithoutAlpha(t *testing.T) {
	d := newDesk(t)
	d.write("in.rgba", bytes.Repeat([]byte{255, 0, 0, 0}, 16))
	for _, flags := range []string{"", "--size 6x6", "--size 6x6 --flip h"} {
		_, planes, _ := strings.Cut(d.run("in.rgba --raw rgba:4x4 --output - "+flags).stdout.String(), "FRAME\n")
		expect(d, "red's luma with "+flags, planes[0], 81)
	}
}

func TestPixelAspectIsATag(t *testing.T) {
	d := newDesk(t)
	d.clip("in.y4m", 32, 16, 1, "F24:1 A2:1")
	for flags, want := range map[string][]string{
		"":                {"W32 H16", "F24:1", "A2:1"},
		"--rotate 90":     {"W16 H32", "A1:2"},
		"--filter invert": {"W32 H16", "A2:1"},
		"--colormap gray": {"W32 H16", "A2:1"},
		"--size 64x16":    {"W64 H16", "A1:1"},
	} {
		header, _, _ := strings.Cut(d.run("in.y4m --output - "+flags).stdout.String(), "\n")
		for _, tag := range want {
			expect(d, fmt.Sprintf("with %q, %s has %s", flags, header, tag), strings.Contains(header, tag), true)
		}
	}
}

func TestRawInputAndColourFlags(t *testing.T) {
	d := newDesk(t)
	desc := frame.Desc{Format: frame.NV12, Width: 30, Height: 10, Color: frame.Color{
		Matrix: frame.MatrixBT2020, Range: frame.RangeFull, Chroma: frame.ChromaTopLeft, Transfer: frame.TransferHLG,
	}}
	f := reference.Random(desc, 0, 1)
	var padded []byte
	for data := packed(f); len(data) > 0; data = data[30:] {
		padded = append(append(padded, data[:30]...), 1, 2)
	}
	p := d.command("- --raw NV12:30x10:32 --matrix BT2020 --range full --chroma topleft --transfer hlg --output out.rgba")
	p.Stdin = bytes.NewReader(padded)
	p.start().exits(0)
	d.holds("out.rgba", 1, reference.Decode(f))
}

func TestValueRangeAndColourMap(t *testing.T) {
	d := newDesk(t)
	d.write("depth.raw", must(binary.Append(nil, binary.LittleEndian, []uint16{0, 1000, 1200, 2000, 9000})))
	ramp := reference.Generate(5, 1, func(x, _ int) [4]float64 {
		v := []float64{0, 0, 0.2, 1, 1}[x]
		return [4]float64{v, v, v, 1}
	})
	const in = "depth.raw --raw gray16le:5x1 --values 1000:2000 --output out.rgba "
	d.run(in)
	d.holds("out.rgba", 1, ramp)
	d.run(in + "--filter invert")
	d.holds("out.rgba", 1, ramp.Invert())
	d.run(in + "--colormap viridis")
	got := d.read("out.rgba")
	expect(d, "viridis runs from violet to yellow", got[2] > got[1]+50 && got[16] > 240 && got[18] < 60, true)

	d.write("yuv.raw", []byte{10, 20, 30})
	d.run("yuv.raw --raw yuv444p:1x1 --channel V --output out.rgba")
	expect(d, "the V plane", [4]byte(d.read("out.rgba")), [4]byte{30, 30, 30, 255})
}

func TestStepsRunInTheOrderGiven(t *testing.T) {
	d := newDesk(t)
	in := noise(33, 17, 1)
	d.writePNG("in.png", in)
	d.bring("swap.glsl")
	d.run("in.png --shader swap.glsl --filter invert --filter sobel --output a.rgba")
	d.holds("a.rgba", 1, swapRedAndBlue(in).Invert().Sobel())
	d.run("in.png --filter sobel --shader swap.glsl --filter invert --output b.rgba")
	d.holds("b.rgba", 1, in.Sobel().Invert())
}

func TestShadersKnowTheTime(t *testing.T) {
	d := newDesk(t)
	d.write("clock.glsl", []byte("uniform float time; uniform int frame; vec4 shade(vec2 p) { return vec4(time, float(frame) / 5.0, 0, 1); }"))
	d.run("pattern:bars:2x2 --rate 5 --frames 2 --shader clock.glsl --output out.rgba")
	d.holds("out.rgba", 0, flat(2, 2, [4]float64{0, 0.2, 0, 1}), flat(2, 2, [4]float64{0.2, 0.4, 0, 1}))
}

func TestFramesAndLoop(t *testing.T) {
	d := newDesk(t)
	in := d.clip("in.y4m", 16, 8, 3, "F25:1")
	d.run("in.y4m --loop --frames 7 --output out.rgba")
	d.holds("out.rgba", 1, in[0], in[1], in[2], in[0], in[1], in[2], in[0])
	d.run("in.y4m --output first.png --stats s.json")
	reference.Check(t, d.readPNG("first.png"), in[0], 1)
	expect(d, "frames in a PNG", d.stats("s.json").Frames, 1)
}

func TestFolderOfMixedSizes(t *testing.T) {
	d := newDesk(t)
	wide, narrow := noise(30, 10, 1), noise(10, 10, 2)
	d.writePNG("in/9.png", wide)
	d.writePNG("in/10.png", narrow)
	d.run("in --filter invert --output out%02d.png")
	reference.Check(t, d.readPNG("out01.png"), wide.Invert(), 0)
	reference.Check(t, d.readPNG("out02.png"), narrow.Invert(), 0)

	d.run("in --output out.rgba").says("differ in size")
	d.holds("out.rgba", 0, wide, montage(30, 10, map[image.Point]*reference.Image{{10, 0}: narrow}))
}

func TestGridKeepsEachInputsTime(t *testing.T) {
	d := newDesk(t)
	slow, fast := d.clip("slow.y4m", 16, 8, 3, "F10:1"), d.clip("fast.y4m", 16, 8, 4, "F20:1")
	d.run("slow.y4m fast.y4m --filter invert --output out.rgba")
	var want []*reference.Image
	for i := range 6 {
		want = append(want, montage(32, 8, map[image.Point]*reference.Image{{0, 0}: slow[i/2], {16, 0}: fast[min(i, 3)]}).Invert())
	}
	d.holds("out.rgba", 1, want...)
}

func TestAgainstFFmpeg(t *testing.T) {
	d := newDesk(t)
	d.tool("ffmpeg", "-f lavfi -i gradients=s=96x64:r=10:d=0.5:seed=1:speed=0.1:c0=0x204080:c1=0xc08040:x0=0:y0=0:x1=95:y1=63 -pix_fmt yuv420p -c:v ffv1 in.mkv")
	const toRGBA = " -sws_flags bilinear+accurate_rnd+full_chroma_int -pix_fmt rgba "
	d.tool("ffmpeg", "-i in.mkv"+toRGBA+"-f rawvideo want.rgba")
	var want []*reference.Image
	for _, f := range d.frames("want.rgba", 96, 64) {
		want = append(want, reference.Decode(f))
	}
	d.run("in.mkv --output out.rgba")
	d.holds("out.rgba", 3, want...)

	d.run("in.mkv --output out.mkv --encoder-args", "-c:v ffv1 -metadata 'title=two words'")
	expect(d, "the encoder's arguments", string(d.tool("ffprobe", "-show_entries stream=codec_name:format_tags=title -of csv=p=0 out.mkv")), "ffv1\ntwo words\n")
	d.tool("ffmpeg", "-i out.mkv"+toRGBA+"-f rawvideo back.rgba")
	d.holds("back.rgba", 4, want...)
}

func TestSamplePhotograph(t *testing.T) {
	d := newDesk(t)
	name := testenv.Samples(t) + "/y4m/kodim03_yuv420_8bpc.y4m"
	d.run("--filter invert --output out.png", name)
	reference.Check(t, d.readPNG("out.png"), firstFrame(t, name).Invert(), 1)
}

func firstFrame(t *testing.T, name string) *reference.Image {
	src := must(source.Open(t.Context(), name, nil))
	defer src.Close()
	f := must(frame.New(must(src.Peek(t.Context()))))
	check(src.Read(t.Context(), f))
	return reference.Decode(f)
}
