package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/texstream/texstream/demos/texview/internal/gpu"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/source"
)

// Set is the inputs that are shown together.
type Set struct {
	Inputs []*Input

	cancel  context.CancelFunc
	feeders sync.WaitGroup
}

// Open opens every input, and waits until each can describe its first frame.
// It needs no GPU, and any goroutine may call it.
func Open(ctx context.Context, names []string, opts *source.Options) (*Set, error) {
	s := &Set{cancel: func() {}}
	for _, name := range names {
		in, err := open(ctx, name, opts)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.Inputs = append(s.Inputs, in)
	}
	return s, nil
}

// Rate returns the highest frame rate among the inputs, or 0 if none has one.
func (s *Set) Rate() (rate float64) {
	for _, in := range s.Inputs {
		rate = max(rate, in.Source.Info().Rate)
	}
	return rate
}

// Descs describes the first frame of each input.
func (s *Set) Descs() (descs []frame.Desc) {
	for _, in := range s.Inputs {
		descs = append(descs, in.First)
	}
	return descs
}

// Pictures reports whether [Input.Pictures] holds for all.
func (s *Set) Pictures() bool {
	return !slices.ContainsFunc(s.Inputs, func(in *Input) bool { return !in.Pictures() })
}

// Endless reports whether some input has no end of its own.
func (s *Set) Endless() bool {
	return slices.ContainsFunc(s.Inputs, func(in *Input) bool {
		info := in.Source.Info()
		return info.Endless || info.Live
	})
}

// Pour starts lossless streams. Their Wait reports the end of an input, or why
// it broke off.
func (s *Set) Pour(ctx context.Context, g *gpu.GPU) error {
	if err := s.connect(g, func(*Input) gles.StreamOptions { return gles.StreamOptions{Lossless: true} }); err != nil {
		return err
	}
	ctx, s.cancel = context.WithCancel(ctx)
	for _, in := range s.Inputs {
		s.feeders.Go(func() { _ = in.Stream.Writer().CopyFrom(ctx, in.Source) })
	}
	return nil
}

func (s *Set) connect(g *gpu.GPU, options func(*Input) gles.StreamOptions) (err error) {
	for _, in := range s.Inputs {
		opts := options(in)
		if in.Pictures() {
			opts.Slots = 3 // photographs are large, and in no hurry
		}
		if in.Stream, err = g.NewStream(in.First, opts); err != nil {
			return fmt.Errorf("%s: %w", in.Source.Info().Name, err)
		}
	}
	return nil
}

// Stop stops reading, and closes the sources. It leaves the GPU alone.
func (s *Set) Stop() (err error) {
	s.cancel()
	s.feeders.Wait()
	for _, in := range s.Inputs {
		err = errors.Join(err, in.Source.Close())
	}
	return err
}

// Close is Stop, and closes the streams too. Once the set has run, it belongs to
// the render thread. Twice is fine.
func (s *Set) Close() error {
	err := s.Stop()
	for _, in := range s.Inputs {
		if in.Stream != nil {
			err = errors.Join(err, in.Stream.Close())
		}
	}
	return err
}
