package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/texstream/texstream/frame"
)

const rounds = 5

// A trial is one case, set up for one size and format.
type trial struct {
	// run takes n frames through the work, and returns when the GPU has finished.
	run func(n int) error
	// verify checks the pixels that the last run left.
	verify func() error
	// spent, if set, returns the part of the last run that is being measured.
	spent func() (wall, cpu time.Duration)
	// streams is how many frames run counts as one; 0 means 1.
	streams int
	// turns is the fewest turns through the frames that make a round, where
	// filling and draining the pipeline would otherwise be a part of the figure.
	turns int
	// version names a peer's library.
	version string
}

// bench is what a case is set up with. What it keeps is closed after it.
type bench struct {
	*machine
	*frameSet
	ctx     context.Context
	cancel  context.CancelCauseFunc
	streams int
	named   bool // the command line asked for the case
	kept    []io.Closer
}

// keep notes the result of a constructor for closing.
func keep[T io.Closer](b *bench, object T, err error) error {
	if err == nil {
		b.kept = append(b.kept, object)
	}
	return err
}

func (b *bench) closeKept() (err error) {
	for _, object := range slices.Backward(b.kept) {
		err = errors.Join(err, object.Close())
	}
	return err
}

// skipped is why a case cannot run here.
type skipped struct{ error }

func skip(format string, args ...any) error { return skipped{fmt.Errorf(format, args...)} }

// task is one row of the report, before it is measured.
type task struct {
	benchCase
	desc    frame.Desc
	streams int
}

func plan(o *options) (tasks []task) {
	add := func(t task) {
		if len(o.cases) == 0 || slices.ContainsFunc(o.cases, t.is) {
			tasks = append(tasks, t)
		}
	}
	for _, desc := range o.descs {
		for _, c := range cases {
			if !c.numbered() && (c.formats == nil || slices.Contains(c.formats, desc.Format)) {
				add(task{benchCase: c, desc: desc})
			}
		}
	}
	for _, c := range cases {
		counts := c.counts
		if c.name == wallName {
			counts = o.walls
		}
		for _, n := range counts {
			add(task{c, wallFrames, n})
		}
	}
	return tasks
}

func benchmark(ctx context.Context, o *options, stdout, stderr io.Writer) (err error) {
	m, err := openMachine()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.close()) }()

	tasks, report := plan(o), &report{Machine: m.info(), Rows: []row{}}
	bar := progressbar.NewOptions(len(tasks), progressbar.OptionSetWriter(stderr), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetVisibility(isTerminal(stderr)))
	var frames *frameSet
	for i, t := range tasks {
		if bar.Describe(fmt.Sprintf("%s %v", t.title(), t.desc)); !isTerminal(stderr) {
			fmt.Fprintf(stderr, "%d/%d %s %v\n", i+1, len(tasks), t.title(), t.desc)
		}
		if frames == nil || frames.desc != t.desc {
			frames = newFrameSet(t.desc)
		}
		r, failure := measure(&bench{machine: m, frameSet: frames, ctx: ctx, streams: t.streams, named: len(o.cases) > 0}, t, o.round)
		if why, ok := errors.AsType[skipped](failure); ok {
			report.skip(t.title(), why.Error())
		} else if failure != nil {
			err = fmt.Errorf("%s %v: %w", t.title(), t.desc, failure)
			break
		} else {
			report.Rows = append(report.Rows, r)
		}
		_ = bar.Add(1) // progress that cannot be shown is no reason to stop
	}
	_ = bar.Finish()
	return errors.Join(err, report.publish(o, stdout))
}

func (t task) title() string { return strings.Replace(t.name, "-N", fmt.Sprint("-", t.streams), 1) }

func measure(b *bench, t task, round time.Duration) (r row, err error) {
	b.ctx, b.cancel = context.WithCancelCause(b.ctx)
	defer b.cancel(nil)
	defer func() { err = errors.Join(err, b.closeKept()) }()
	if t.cuda && b.bridge == nil {
		return r, skipped{b.noCUDA}
	}
	tr, err := t.open(b)
	if err != nil {
		return r, err
	}
	runtime.GC() // the last case's garbage is not this one's cost
	n, err := warmUp(tr, round)
	var walls, cpus []float64
	for i := 0; i < rounds && err == nil; i++ {
		var wall, cpu time.Duration
		if wall, cpu, err = timeRun(tr, n); tr.spent != nil {
			wall, cpu = tr.spent()
		}
		frames := float64(n * max(tr.streams, 1))
		walls, cpus = append(walls, wall.Seconds()*1e6/frames), append(cpus, cpu.Seconds()*1e6/frames)
		err = errors.Join(err, b.ctx.Err())
	}
	if err != nil {
		return r, err
	}
	r = newRow(t, walls, cpus, tr.verify())
	r.Version = tr.version
	return r, nil
}

// warmUp returns how many frames make a round. That is a whole number of turns
// through the frames, unless one turn is far too slow.
func warmUp(tr *trial, round time.Duration) (n int, err error) {
	if err := tr.run(1); err != nil { // this compiles and allocates
		return 0, err
	}
	one, _, err := timeRun(tr, 1)
	// A wall's frame is longer than a short round even on a fast GPU.
	if err != nil || one > round/2 && (tr.turns == 0 || one > time.Second/10) {
		return 2, err
	}
	// An idle GPU, and its link, take a while to come up to speed.
	var turn time.Duration
	for start := time.Now(); err == nil && (turn == 0 || time.Since(start) < 2*round); {
		turn, _, err = timeRun(tr, frameCount)
	}
	return frameCount * max(int(round/turn), tr.turns, 1), err
}

func timeRun(tr *trial, n int) (wall, cpu time.Duration, err error) {
	cpu, start := cpuTime(syscall.RUSAGE_SELF), time.Now()
	err = tr.run(n)
	return time.Since(start), cpuTime(syscall.RUSAGE_SELF) - cpu, err
}

func cpuTime(who int) time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(who, &u) // it fails only for a wrong who
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
