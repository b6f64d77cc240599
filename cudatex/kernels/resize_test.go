package kernels

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/texstream/texstream/frame"
)

// The kernel trusts its plan to fit in shared memory.
func TestResizePlansFit(t *testing.T) {
	rng, planned := rand.New(rand.NewPCG(1, 2)), 0
	side := func() int { return 1 + rng.IntN(frame.MaxSide>>rng.IntN(15)) }
	for i := range 100000 {
		from, to := image.Pt(side(), side()), image.Pt(side(), side())
		p, ok := planResize(Scaler(i%3), from, to)
		if !ok {
			continue
		}
		planned++
		x, y := p.across, p.down
		if (max(x.span, x.results)|1)*y.span > resizeHeld || x.results*y.span > resizeSums || max(x.results, y.results) > warpSize ||
			min(x.taps, y.taps) < 1 || max(x.taps, y.taps) > resizeTaps || x.results&(x.results-1) != 0 || x.span < x.taps || y.span < y.taps {
			t.Fatalf("%v to %v: %+v", from, to, p)
		}
		if Scaler(i%3) == ScalerBilinear && max(x.ratio, y.ratio) <= 1 && min(x.results, y.results) != warpSize {
			t.Fatalf("%v to %v has not the tile that enlarge makes: %+v", from, to, p)
		}
	}
	if planned < 10000 {
		t.Errorf("only %d sizes have a plan", planned)
	}
}
