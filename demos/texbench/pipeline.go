package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/texstream/texstream/cudatex/kernels"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/interop"
)

// This file has the pieces that the cases are made of.

// Streams are lossless, as a dropped frame would cost nothing and flatter the figure.
func (b *bench) glStream(opts gles.StreamOptions) (*gles.Stream, error) {
	opts.Lossless = true
	s, err := b.gl.NewStream(b.desc, &opts)
	if opts.Upload != gles.UploadAuto && errors.Is(err, gles.ErrUnsupported) {
		return nil, skipped{err}
	}
	return s, keep(b, s, err)
}

func (b *bench) cudaStream() (*interop.Stream, error) {
	s, err := b.bridge.NewStream(b.desc, &gles.StreamOptions{Lossless: true})
	return s, keep(b, s, err)
}

func (b *bench) texture(w, h int) (*gles.Texture, error) {
	t, err := b.gl.NewTexture(frame.Desc{Format: frame.RGBA, Width: w, Height: h})
	return t, keep(b, t, err)
}

// read returns an RGBA texture as a frame.
func (b *bench) read(t *gles.Texture) (*frame.Frame, error) {
	f, err := frame.New(t.Desc())
	if err != nil {
		return nil, err
	}
	return f, b.gl.Read(f, t)
}

// shows checks that a texture has the right picture of one of the frames.
func (b *bench) shows(t *gles.Texture, e expectation) error {
	got, err := b.read(t)
	if err != nil {
		return err
	}
	return compare(got, b.want(e), 1)
}

// next shows a stream's next frame.
func (b *bench) next(s *gles.Stream) error {
	if err := s.Wait(b.ctx); err != nil {
		return err
	}
	_, err := s.Update()
	return err
}

// pipeline is a stream whose frames are drawn, perhaps after a kernel.
type pipeline struct {
	*bench
	stream         *gles.Stream
	result, screen *gles.Texture // result is nil with no kernel
	last           int           // the index of the last frame written
}

func (b *bench) pipeline(s *gles.Stream, kernel bool) (p *pipeline, err error) {
	p = &pipeline{bench: b, stream: s}
	if p.screen, err = b.texture(b.desc.Width, b.desc.Height); err == nil && kernel {
		p.result, err = b.texture(b.desc.Width, b.desc.Height)
	}
	return p, err
}

// present takes the next frame from the stream to the screen.
func (p *pipeline) present() error {
	if err := p.next(p.stream); err != nil {
		return err
	}
	in := p.stream.Texture()
	if p.result == nil {
		return p.gl.Draw(p.screen, in, nil)
	}
	err := p.bridge.Do(interop.In(in), interop.Out(p.result), func(pass *interop.Pass) error {
		return kernels.Invert{}.Apply(pass.Stream(), pass.Canvas(p.result), pass.Picture(in))
	})
	if err != nil {
		return err
	}
	return p.gl.Draw(p.screen, p.result, nil)
}

// alongside calls produce n times on another goroutine, while consume runs. The
// first to fail stops the other, through the bench's context.
func (b *bench) alongside(n int, produce func(i int) error, consume func() error) error {
	var producer sync.WaitGroup
	producer.Go(func() {
		for i := 0; i < n && b.ctx.Err() == nil; i++ {
			if err := produce(i); err != nil {
				b.cancel(err)
			}
		}
	})
	if err := consume(); err != nil {
		b.cancel(err)
	}
	producer.Wait()
	return context.Cause(b.ctx)
}

// trial times the pipeline with write as its producer.
func (p *pipeline) trial(write func(i int) error) *trial {
	present := p.each(func(int) error { return p.present() })
	return &trial{verify: p.verify, run: func(n int) error {
		p.last = (n - 1) % frameCount
		return p.alongside(n, write, func() error { return present(n) })
	}}
}

func (p *pipeline) write(i int) error { return p.stream.Writer().Write(p.ctx, p.at(i)) }

func (p *pipeline) verify() error {
	return p.shows(p.screen, expectation{index: p.last, inverted: p.result != nil})
}

// prefilled is a producer that writes each slot of a ring once, and from then
// on commits it as it is.
type prefilled struct {
	*bench
	stream *gles.Stream
	slots  []*byte
	first  int // the frame in the first slot
	last   int // the frame committed last
}

func (b *bench) prefill(s *gles.Stream, first int) (*prefilled, error) {
	if path := s.Stats().Upload; path == gles.UploadMap {
		return nil, skip("slots keep nothing on the %v upload path", path)
	}
	const slots = 4 // the default
	p := &prefilled{bench: b, stream: s, first: first}
	var err error
	for i := 0; i < slots && err == nil; i++ {
		err = s.Writer().Fill(b.ctx, func(f *frame.Frame) error {
			p.slots = append(p.slots, &f.Planes[0].Data[0])
			return frame.Copy(f, b.at(first+i))
		})
	}
	for i := 0; i < slots && err == nil; i++ {
		err = b.next(s)
	}
	return p, err
}

func (p *prefilled) commit() error {
	return p.stream.Writer().Fill(p.ctx, func(f *frame.Frame) error {
		slot := slices.Index(p.slots, &f.Planes[0].Data[0])
		if slot < 0 {
			return skipped{fmt.Errorf("the slots of %v streams move on this GPU", p.stream.Stats().Upload)}
		}
		p.last = (p.first + slot) % frameCount
		return nil
	})
}

// each calls step n times, and waits for the GPU.
func (b *bench) each(step func(i int) error) func(n int) error {
	return func(n int) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = step(i)
		}
		return errors.Join(err, b.gl.Finish())
	}
}
