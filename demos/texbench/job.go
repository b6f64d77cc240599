package main

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/texstream/texstream/cudatex/kernels"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/interop"
)

// This file has the cases with a kernel, which is kernels.Invert.

func (b *bench) job() (*pipeline, *interop.Stream, error) {
	s, err := b.cudaStream()
	if err != nil {
		return nil, nil, err
	}
	p, err := b.pipeline(s.Stream, true)
	return p, s, err
}

func openJob(b *bench) (*trial, error) {
	p, _, err := b.job()
	if err != nil {
		return nil, err
	}
	return p.trial(p.write), nil
}

func openJobThroughGL(b *bench) (*trial, error) {
	s, err := b.glStream(gles.StreamOptions{})
	if err != nil {
		return nil, err
	}
	p, err := b.pipeline(s, true)
	return p.trial(p.write), err
}

func openPinned(b *bench) (*trial, error) { return b.submitted(true) }

func openShowPinned(b *bench) (*trial, error) { return b.submitted(false) }

// submitted times frames in page-locked memory, with or without the kernel.
func (b *bench) submitted(kernel bool) (*trial, error) {
	var frames [frameCount]*frame.Frame
	for i := range frames {
		host, err := b.pinned(i)
		if err == nil {
			frames[i], err = frame.View(b.desc, host.Data(), 0)
		}
		if err != nil {
			return nil, err
		}
	}
	s, err := b.cudaStream()
	if err != nil {
		return nil, err
	}
	p, err := b.pipeline(s.Stream, kernel)
	// These frames never change, so there is nothing to do when one is free.
	return p.trial(func(i int) error { return s.Submit(b.ctx, frames[i%frameCount], func() {}) }), err
}

func openLatency(b *bench) (*trial, error) {
	p, _, err := b.job()
	if err != nil {
		return nil, err
	}
	return &trial{verify: p.verify, run: b.each(func(i int) error {
		p.last = i % frameCount
		if err := p.write(i); err != nil {
			return err
		}
		return errors.Join(p.present(), b.gl.Finish())
	})}, nil
}

var wallFrames = frame.Desc{Format: frame.NV12, Width: 1920, Height: 1080}

// wall is many streams on one screen.
type wall struct {
	*bench
	tiles  []tile
	in     interop.Inputs
	out    interop.Outputs
	screen *gles.Texture
}

type tile struct {
	*prefilled
	result *gles.Texture
	place  gles.DrawOptions
}

func openWall(b *bench) (_ *trial, err error) {
	w := &wall{bench: b}
	if w.screen, err = b.texture(3840, 2160); err != nil {
		return nil, err
	}
	side := int(math.Ceil(math.Sqrt(float64(b.streams))))
	cell := image.Rect(0, 0, 3840/side, 2160/side)
	for i := range b.streams {
		t := tile{place: gles.DrawOptions{Fit: gles.FitStretch, Viewport: cell.Add(image.Pt(i%side*cell.Dx(), i/side*cell.Dy()))}}
		s, err := b.cudaStream()
		if err == nil {
			t.prefilled, err = b.prefill(s.Stream, i)
		}
		if err == nil {
			t.result, err = b.texture(b.desc.Width, b.desc.Height)
		}
		if err != nil {
			return nil, err
		}
		w.tiles, w.in, w.out = append(w.tiles, t), append(w.in, s.Texture()), append(w.out, t.result)
	}
	return &trial{run: w.run, verify: w.verify, streams: b.streams, turns: 6}, nil
}

// run commits each stream's next frame as soon as it has taken the last, as
// cameras would. A producer with nothing to write needs no thread of its own.
func (w *wall) run(n int) error {
	for _, t := range w.tiles {
		if err := t.commit(); err != nil {
			return err
		}
	}
	return w.each(func(i int) error {
		for _, t := range w.tiles {
			err := w.next(t.stream)
			if err == nil && i+1 < n {
				err = t.commit()
			}
			if err != nil {
				return err
			}
		}
		return w.present()
	})(n)
}

func (w *wall) present() error {
	err := w.bridge.Do(w.in, w.out, func(p *interop.Pass) (err error) {
		for i := 0; i < len(w.tiles) && err == nil; i++ {
			t := &w.tiles[i]
			err = kernels.Invert{}.Apply(p.Stream(), p.Canvas(t.result), p.Picture(t.stream.Texture()))
		}
		return err
	})
	for i := 0; i < len(w.tiles) && err == nil; i++ {
		err = w.gl.Draw(w.screen, w.tiles[i].result, &w.tiles[i].place)
	}
	return err
}

func (w *wall) verify() error {
	got, err := w.read(w.screen)
	if err != nil {
		return err
	}
	for i, t := range w.tiles {
		cell, err := got.Sub(t.place.Viewport)
		if err == nil {
			err = compare(&cell, w.want(expectation{index: t.last, inverted: true, w: cell.Width, h: cell.Height}), 1)
		}
		if err != nil {
			return fmt.Errorf("stream %d: %w", i, err)
		}
	}
	return nil
}
