package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/testing/reference"
)

// finished is a program that has run.
type finished struct {
	out       []byte
	wall, cpu time.Duration
}

func finish(cmd *exec.Cmd) (f finished, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	if f.out, err = cmd.Output(); err != nil {
		return f, fmt.Errorf("%s: %w: %s", cmd.Args[0], err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	f.wall, f.cpu = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	return f, nil
}

// runPipelines has GStreamer decode packets, which it gets as a file in dir.
func (v *videoBench) runPipelines(launcher, dir string, packets []frame.Packet, streams, passes int, end string) (finished, error) {
	var data []byte
	for _, p := range packets {
		data = append(data, p.Data...)
	}
	if err := os.WriteFile(filepath.Join(dir, "clip"), data, 0o600); err != nil {
		return finished{}, err
	}
	// With many streams this is faster than glcolorconvert, whether behind the decoder or behind glupload.
	pipeline := fmt.Sprintf("multifilesrc location=clip num-buffers=%d caps=video/x-h264,stream-format=byte-stream,colorimetry=%s ! h264parse ! nvh264dec ! "+
		"video/x-raw(memory:CUDAMemory) ! cudaconvert ! video/x-raw(memory:CUDAMemory),format=RGBA ! queue ! cudadownload ! "+
		"video/x-raw(memory:GLMemory) ! %s ", passes, colorimetry(v.sample.ResolvedColor()), end)
	cmd := exec.CommandContext(v.ctx, launcher, strings.Fields("-q "+strings.Repeat(pipeline, streams))...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GST_GL_WINDOW=egl-device", "GST_GL_PLATFORM=egl")
	return finish(cmd)
}

// colorimetry gives a range and a matrix in GStreamer's numbers. Left to itself, it
// takes video that lacks some tags for full range.
func colorimetry(c frame.Color) string {
	levels := map[frame.Range]int{frame.RangeFull: 1, frame.RangeLimited: 2}
	matrices := map[frame.Matrix]int{frame.MatrixBT709: 3, frame.MatrixBT601: 4, frame.MatrixBT2020: 6}
	return fmt.Sprintf("%d:%d:0:0", levels[c.Range], matrices[c.Matrix])
}

// runGStreamer leaves the start out, by taking a short run from a long one.
func runGStreamer(v *videoBench, r *videoRow) (err error) {
	const sink, reordering = "fakesink sync=false", 8
	if v.packets[0].Track.Codec != frame.CodecH264 || v.length != len(v.packets) {
		return skip("the peer takes H.264, with no edit list")
	}
	launcher, err := findPeer("peer-gst-launch")
	if err != nil {
		return err
	}
	said, err := finish(exec.CommandContext(v.ctx, launcher, "--gst-version"))
	if err != nil {
		return skip("%v", err)
	}
	r.Version = strings.Replace(strings.TrimSpace(string(said.out)), "Core Library version ", "", 1)
	dir, err := os.MkdirTemp("", "texbench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if _, err := v.runPipelines(launcher, dir, v.packets[:min(v.sampleAt+reordering, v.length)], 1, 1, "gldownload ! video/x-raw ! filesink location=pixels"); err != nil {
		return skip("%v", err)
	}
	r.checked(v.checkPeer(filepath.Join(dir, "pixels")))
	passes := max(12/v.streams, 6)
	short, err := v.runPipelines(launcher, dir, v.packets, v.streams, 1, sink)
	if err != nil {
		return err
	}
	long, err := v.runPipelines(launcher, dir, v.packets, v.streams, 1+passes, sink)
	frames := float64(v.streams * passes * v.length)
	r.Rate, r.CPU = frames/(long.wall-short.wall).Seconds(), (long.cpu-short.cpu).Seconds()*1e6/frames
	return err
}

// checkPeer judges the mean error, as GStreamer sites chroma otherwise.
func (v *videoBench) checkPeer(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	got := make([]byte, 4*v.sample.Width*v.sample.Height)
	if _, err := file.ReadAt(got, int64(v.sampleAt*len(got))); err != nil {
		return err
	}
	total := 0
	for i, want := range reference.Decode(v.sample).Frame().Planes[0].Data {
		total += int(max(got[i], want) - min(got[i], want))
	}
	if total > len(got) {
		return fmt.Errorf("the mean error is %.1f", float64(total)/float64(len(got)))
	}
	return nil
}

const startStreams = 16

func runTexview(program string) func(*videoBench, *videoRow) error {
	return func(v *videoBench, r *videoRow) error {
		path, err := filepath.Abs(v.path)
		if err != nil {
			return err
		}
		args := append(slices.Repeat([]string{path}, v.streams), strings.Fields("--filter invert --cuda on --display none --fast --frames 1 --stats -")...)
		for range 2 { // the first fills the driver's caches
			var stats struct {
				Startup float64 `json:"startup_seconds"`
			}
			f, err := finish(exec.CommandContext(v.ctx, program, args...))
			if err = cmp.Or(err, json.Unmarshal(f.out, &stats)); err != nil {
				return err
			}
			r.Start = stats.Startup
		}
		return nil
	}
}
