package kernels_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/texstream/texstream/cudatex/kernels"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/testing/reference"
)

// These tests are for the seams of patches and tiles.

// tiled adds to pictures some that have tiles with no edge, in every siting and phase.
func tiled() []frame.Desc {
	all := append(pictures(), desc(frame.RGBA, 150, 131), cropped(desc(frame.BGRX, 90, 80), 3, 5, 87, 74), desc(frame.Gray16, 130, 70))
	for i, f := range []frame.Format{frame.NV12, frame.P010, frame.YUV420P10, frame.YUV422P, frame.YV12, frame.NV16} {
		d := cropped(desc(f, 134, 120), i%2, i/2%2, 133, 119+i%2)
		d.Color.Chroma = frame.ChromaLeft + frame.Chroma(i%3)
		all = append(all, d)
	}
	return all
}

func TestNeighbourhoods(t *testing.T) {
	r := newRig(t)
	for _, d := range tiled() {
		r.expect(kernels.Sobel{}, d, (*picture).Sobel)
		r.expect(kernels.Median{Size: 3}, d, func(m *picture) *picture { return m.Median(3) })
		r.expect(kernels.Median{Size: 5}, d, func(m *picture) *picture { return m.Median(5) })
		r.expect(kernels.Erode{Size: 3}, d, func(m *picture) *picture { return m.Erode(3) })
		r.expect(kernels.Dilate{Size: 3}, d, func(m *picture) *picture { return m.Dilate(3) })
		r.expect(kernels.Dilate{Size: 5}, d, func(m *picture) *picture { return m.Dilate(5) })
		r.expect(kernels.Blur{Sigma: 2}, d, func(m *picture) *picture { return m.Blur(2) })
		r.expect(kernels.Sharpen{Sigma: 1, Amount: 1.5}, d, func(m *picture) *picture { return m.Sharpen(1, 1.5) })
	}
}

func TestEveryWindowRadius(t *testing.T) {
	r, d := newRig(t), desc(frame.RGBA, 70, 70)
	for radius := range 16 {
		sigma := (float64(radius) + 0.9) / 3 // which goes on to the kernel for wider blurs
		r.expect(kernels.Blur{Sigma: sigma}, d, func(m *picture) *picture { return m.Blur(sigma) })
		if radius%5 == 0 {
			r.expect(kernels.Erode{Size: 2*radius + 1}, d, func(m *picture) *picture { return m.Erode(2*radius + 1) })
		}
	}
	r.expect(kernels.Sharpen{Sigma: 5, Amount: 2}, d, func(m *picture) *picture { return m.Sharpen(5, 2) })
	r.expect(kernels.Blur{Sigma: 1e-300}, d, func(m *picture) *picture { return m.Blur(0.01) })
}

func TestColoursAndCrop(t *testing.T) {
	r, adjust := newRig(t), kernels.Adjust{Brightness: -0.1, Contrast: 0.3, Saturation: -0.4, Hue: 100, Gamma: 0.7}
	for _, d := range tiled() {
		r.expect(adjust, d, func(m *picture) *picture { return m.Adjust(-0.1, 0.3, -0.4, 100, 0.7) })
		r.expect(kernels.Threshold{Level: 90}, d, func(m *picture) *picture { return m.Threshold(90) })
		size := d.Visible().Size()
		for i := range 4 {
			part := image.Rectangle{Min: image.Pt(min(i, size.X-1), min(i/2, size.Y-1)), Max: size}
			r.expect(kernels.Crop{Rect: part}, d, func(m *picture) *picture { return m.Crop(part) })
		}
	}
	a, b := r.canvas(4, 4), r.canvas(4, 4)
	wantError(t, kernels.Crop{Rect: image.Rect(1, 0, 5, 4)}.Apply(r.s, a.Canvas(), b.Picture()), frame.ErrMismatch, "4x4+1+0 is not inside")
}

// A tile's box is too large for the second matrix, and the third sends a line to infinity.
func TestWarpsThatLeaveTheirBox(t *testing.T) {
	r, lens := newRig(t), kernels.Fisheye{Fx: 50, Fy: 45, Cx: 64, Cy: 32, Coefficients: [4]float64{0.1, -0.05, 0.02, -0.01}, Zoom: 0.7}
	const c = math.Sqrt2 / 2
	for _, d := range tiled() {
		for _, matrix := range [][9]float64{{c, -c, 50.3, c, c, -40.1, 0, 0, 1}, {0.4, 0, 0.7, 0, 0.55, 0.3, 0, 0, 1}, {1.5, 0.1, 0.3, 0, 1.6, 0.2, 0.021, 0, 1}} {
			r.expect(kernels.Warp{Matrix: matrix}, d, func(m *picture) *picture { return m.Warp(100, 70, matrix) })
		}
		r.expect(lens, d, func(m *picture) *picture { return m.Fisheye(50, 45, 64, 32, 0.7, lens.Coefficients) })
	}
}

func TestResizeAtManyRatios(t *testing.T) {
	r, rng := newRig(t), rand.New(rand.NewPCG(3, 4))
	for ratio := 1; ratio <= 12; ratio++ {
		r.expectResize(desc(frame.NV12, 37*ratio, 19*ratio), 37, 19)
	}
	r.expectResize(cropped(desc(frame.BGRA, 141, 90), 3, 5, 137, 87), 67, 41)
	r.expectResize(cropped(desc(frame.BGRA, 60, 50), 3, 5, 55, 41), 131, 97)
	r.expectResize(cropped(desc(frame.RGBX, 60, 50), 3, 5, 55, 41), 52, 37)
	for i := range 40 {
		d := desc([]frame.Format{frame.RGBA, frame.YUV420P}[i%2], 1+rng.IntN(300), 1+rng.IntN(200))
		r.expectResize(d, 1+rng.IntN(130), 1+rng.IntN(90))
	}
}

func TestAdjustKnownAnswers(t *testing.T) {
	red := reference.Generate(1, 1, func(_, _ int) [4]float64 { return [4]float64{1, 0, 0, 1} })
	grey, turned := kernels.Adjust{Saturation: -1}.Matrix(), kernels.Adjust{Hue: 120}.Matrix()
	if got := red.Adjust(0, 0, -1, 0, 1).At(0, 0); math.Abs(got[2]-0.2126) > 1e-12 || math.Abs(grey[2][0]-0.2126) > 1e-12 {
		t.Errorf("red without saturation is %v, and by the matrix %v", got, grey)
	}
	if turned[1][0] < max(turned[0][0], turned[2][0])+0.3 {
		t.Errorf("120 degrees do not make red green: %v", turned)
	}
}
