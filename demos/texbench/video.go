package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// videoCase is one way to decode the clip of --clip.
type videoCase struct {
	name, about string
	run         func(v *videoBench, r *videoRow) error
	most        int // streams; beyond that, only players are timed
}

const bareName = "bare-N"

var videoCases = []videoCase{
	{bareName, "N of the driver's decoders on packets in memory, with nothing done to the frames: the ceiling", runBare, 16},
	{"decode-N", "the same through package decode, from the file", runDecode, 16},
	{"play-N", "N lossless players, a kernel on each, drawn as one 1080p grid", runPlayers, 1024},
	{"peer-gstreamer-N", "N times GStreamer's nvh264dec and cudaconvert, to a GL texture, with no kernel and no grid", runGStreamer, 16},
}

func (c videoCase) is(name string) bool {
	return strings.HasPrefix(strings.ToLower(name)+"-", strings.TrimSuffix(c.name, "N"))
}

// videoRow is one case at one count of streams.
type videoRow struct {
	Case     string  `json:"case"`
	Streams  int     `json:"streams"`
	Rate     float64 `json:"frames_per_s,omitempty"` // of all streams together
	Share    float64 `json:"bare_share,omitempty"`
	CPU      float64 `json:"cpu_us,omitempty"`  // of all threads, for one frame
	Start    float64 `json:"start_s,omitempty"` // until every stream has its first frame
	Host     float64 `json:"host_mib,omitempty"`
	GPU      float64 `json:"gpu_mib,omitempty"` // both for one stream
	Verified bool    `json:"verified"`
	Wrong    string  `json:"wrong,omitempty"`
	About    string  `json:"about"`
	Version  string  `json:"version,omitempty"` // of a peer
}

func (r *videoRow) checked(wrong error) {
	if r.Verified = wrong == nil; wrong != nil {
		r.Wrong = wrong.Error()
	}
}

// videoBench is what a video case is set up with.
type videoBench struct {
	*bench
	*clip
	least  time.Duration // that a case is timed for
	opened time.Time
	before usage
}

// started notes that every stream has its first frame.
func (v *videoBench) started(r *videoRow) { r.Start = time.Since(v.opened).Seconds() }

// weigh notes what the streams hold.
func (v *videoBench) weigh(r *videoRow) {
	now, each := v.usage(), float64(v.streams<<20)
	r.Host, r.GPU = float64(now.resident-v.before.resident)/each, float64(now.gpu-v.before.gpu)/each
}

// stopwatch times whole passes through the clip, as its frames differ in cost.
type stopwatch struct {
	start time.Time
	cpu   time.Duration
}

func startWatch() stopwatch { return stopwatch{time.Now(), cpuTime(syscall.RUSAGE_SELF)} }

func (s stopwatch) stop(r *videoRow, frames int) {
	r.Rate = float64(frames) / time.Since(s.start).Seconds()
	r.CPU = (cpuTime(syscall.RUSAGE_SELF) - s.cpu).Seconds() * 1e6 / float64(frames)
}

func benchmarkVideo(ctx context.Context, o *options, stdout, stderr io.Writer) (err error) {
	m, err := openMachine()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.close()) }()
	c, err := loadClip(ctx, m, o.clip)
	if err != nil {
		return err
	}
	report := &report{Machine: m.info(), Rows: []row{}, Clip: c.String()}
	add := func(name, about string, streams int, run func(*videoBench, *videoRow) error) {
		if err != nil {
			return
		}
		r := videoRow{Case: strings.Replace(name, "-N", fmt.Sprint("-", streams), 1), Streams: streams, About: about}
		fmt.Fprintln(stderr, r.Case)
		failure := measureVideo(&videoBench{bench: &bench{machine: m, ctx: ctx, streams: streams}, clip: c, least: 2 * rounds * o.round}, &r, run)
		if why, ok := errors.AsType[skipped](failure); ok {
			report.skip(r.Case, why.Error())
		} else if failure != nil {
			err = fmt.Errorf("%s: %w", r.Case, failure)
		} else {
			report.Video = append(report.Video, r)
		}
	}
	for _, n := range o.walls {
		for _, c := range videoCases {
			if n <= c.most && (len(o.cases) == 0 || slices.ContainsFunc(o.cases, c.is)) {
				add(c.name, c.about, n, c.run)
			}
		}
	}
	for _, program := range o.texviews {
		add("start "+program, "that texview's own startup_seconds, in its second run", startStreams, runTexview(program))
	}
	return errors.Join(err, report.publishVideo(o, stdout))
}

func measureVideo(v *videoBench, r *videoRow, run func(*videoBench, *videoRow) error) (err error) {
	v.ctx, v.cancel = context.WithCancelCause(v.ctx)
	defer v.cancel(nil)
	defer func() { err = errors.Join(err, v.closeKept()) }()
	v.before, v.opened = v.usage(), time.Now()
	return run(v, r)
}

// publishVideo is publish for the video cases. A share is of the bare decoder
// with as many streams, or else with the most.
func (r *report) publishVideo(o *options, stdout io.Writer) error {
	var errs []error
	fmt.Fprintf(stdout, "%v\n%s\n\n", r.Machine, r.Clip)
	w := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, "case\tframes/s\tof bare\tCPU µs\tstart s\thost MiB\tGPU MiB\tpixels\t")
	for i := range r.Video {
		row, ceiling := &r.Video[i], 0
		for _, bare := range r.Video {
			if videoCases[0].is(bare.Case) && bare.Streams <= row.Streams && bare.Streams > ceiling {
				row.Share, ceiling = row.Rate/bare.Rate, bare.Streams
			}
		}
		pixels := "-"
		if row.Verified {
			pixels = "right"
		} else if row.Wrong != "" {
			pixels, errs = "WRONG", append(errs, fmt.Errorf("%s has wrong pixels: %s", row.Case, row.Wrong))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t\n", row.Case, optional("%.0f", row.Rate), optional("%.1f%%", 100*row.Share),
			optional("%.0f", row.CPU), optional("%.2f", row.Start), optional("%.1f", row.Host), optional("%.1f", row.GPU), pixels)
	}
	errs = append(errs, w.Flush(), r.writeJSON(o))
	fmt.Fprintln(stdout, "\nRates are for all streams, CPU time for one frame, and memory for one stream.")
	if i := slices.IndexFunc(r.Video, func(row videoRow) bool { return row.Version != "" }); i >= 0 {
		fmt.Fprintf(stdout, "The peer is %s.\n", r.Video[i].Version)
	}
	r.printSkipped(stdout)
	return errors.Join(errs...)
}
