package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/testing/cutest"
	"github.com/texstream/texstream/internal/testing/gltest"
	"github.com/texstream/texstream/internal/testing/reference"
)

const testClip = "testdata/clip.h264" // FFmpeg's testsrc2: 24 frames of 192x144, with B-frames

func TestVideoCases(t *testing.T) {
	cutest.NeedGPU(t)
	results := filepath.Join(t.TempDir(), "r.json")
	texbench(t, 0, "--clip", testClip, "--case", "bare,decode,play-3", "--streams", "3", "--round", "1ms", "--json", results)
	text, err := os.ReadFile(results)
	gltest.Must(t, err)
	var r report
	gltest.Must(t, json.Unmarshal(text, &r))
	for i, name := range []string{"bare-3", "decode-3", "play-3"} {
		if len(r.Video) != 3 || r.Video[i].Case != name || !r.Video[i].Verified || r.Video[i].Share <= 0 {
			t.Fatalf("%s is amiss in %s", name, text)
		}
	}
}

func TestSoakOfPlayers(t *testing.T) {
	cutest.NeedGPU(t)
	if out := texbench(t, 0, "--clip", testClip, "--soak-players", "64"); !strings.Contains(out, "64 players opened") {
		t.Error(out)
	}
}

func TestVideoSharesAndWrongPixels(t *testing.T) {
	r := report{Video: []videoRow{
		{Case: "bare-1", Streams: 1, Rate: 100}, {Case: "play-1", Streams: 1, Rate: 90},
		{Case: "bare-16", Streams: 16, Rate: 1000}, {Case: "play-64", Streams: 64, Rate: 500},
	}}
	r.Video[3].checked(errors.New("a byte"))
	var out strings.Builder
	if err := r.publishVideo(&options{}, &out); err == nil || !strings.Contains(out.String(), "WRONG") || r.Video[1].Share != 0.9 || r.Video[3].Share != 0.5 {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestThePeerMustHaveTheRightFrameAndMatrix(t *testing.T) {
	frames := newFrameSet(frame.Desc{Format: frame.NV12, Width: 16, Height: 16, Color: frame.Color{Matrix: frame.MatrixBT709}})
	v, path := &videoBench{clip: &clip{sample: frames.at(0)}}, filepath.Join(t.TempDir(), "pixels")
	misread := *frames.at(0)
	misread.Color.Matrix = frame.MatrixBT601
	for i, f := range []*frame.Frame{frames.at(0), frames.at(1), &misread} {
		gltest.Must(t, os.WriteFile(path, reference.Decode(f).Frame().Planes[0].Data, 0o600))
		if err := v.checkPeer(path); (err == nil) != (i == 0) {
			t.Errorf("picture %d: %v", i, err)
		}
	}
}
