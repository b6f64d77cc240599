package main

import (
	"errors"
	"time"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/internal/testing/reference"
)

// This file has the cases that need only GL.

func (b *bench) prefilledGL(upload gles.Upload) (*prefilled, error) {
	s, err := b.glStream(gles.StreamOptions{Upload: upload})
	if err != nil {
		return nil, err
	}
	return b.prefill(s, 0)
}

func openPrefilled(b *bench) (*trial, error) {
	p, err := b.prefilledGL(gles.UploadAuto)
	if err != nil {
		return nil, err
	}
	run := b.each(func(int) error {
		if err := p.commit(); err != nil {
			return err
		}
		return b.next(p.stream)
	})
	return &trial{run: run, verify: func() error {
		got, err := frame.New(b.desc)
		if err != nil {
			return err
		}
		return errors.Join(b.gl.ReadStored(got, p.stream.Texture()), compare(got, b.at(p.last), 0))
	}}, nil
}

func openShowPrefilled(upload gles.Upload) func(*bench) (*trial, error) {
	return func(b *bench) (*trial, error) {
		filled, err := b.prefilledGL(upload)
		if err != nil {
			return nil, err
		}
		p, err := b.pipeline(filled.stream, false)
		return &trial{verify: p.verify, run: b.each(func(int) error {
			err := filled.commit()
			if p.last = filled.last; err != nil {
				return err
			}
			return p.present()
		})}, err
	}
}

func openRenderThread(b *bench) (*trial, error) {
	p, err := b.prefilledGL(gles.UploadAuto)
	if err != nil {
		return nil, err
	}
	screen, err := b.texture(b.desc.Width, b.desc.Height)
	if err != nil {
		return nil, err
	}
	var spent time.Duration
	run := b.each(func(i int) error {
		if i == 0 {
			spent = 0
		}
		if err := p.commit(); err != nil {
			return err
		}
		if err := p.stream.Wait(b.ctx); err != nil {
			return err
		}
		start := time.Now()
		_, err := p.stream.Update()
		err = errors.Join(err, b.gl.Draw(screen, p.stream.Texture(), nil))
		spent += time.Since(start)
		return err
	})
	return &trial{
		run:    run,
		verify: func() error { return b.shows(screen, expectation{index: p.last}) },
		spent:  func() (time.Duration, time.Duration) { return spent, spent },
	}, nil
}

func openShow(copyThreads int) func(*bench) (*trial, error) {
	return func(b *bench) (*trial, error) {
		s, err := b.glStream(gles.StreamOptions{CopyThreads: copyThreads})
		if err != nil {
			return nil, err
		}
		p, err := b.pipeline(s, false)
		return p.trial(p.write), err
	}
}

// rgbaTextures returns the frames as RGBA textures.
func (b *bench) rgbaTextures() (textures [frameCount]*gles.Texture, err error) {
	s, err := b.glStream(gles.StreamOptions{})
	for i := 0; i < frameCount && err == nil; i++ {
		if textures[i], err = b.texture(b.desc.Width, b.desc.Height); err == nil {
			err = errors.Join(s.Writer().Write(b.ctx, b.at(i)), b.next(s), b.gl.Draw(textures[i], s.Texture(), nil))
		}
	}
	return textures, err
}

func openReadback(b *bench) (*trial, error) {
	textures, err := b.rgbaTextures()
	if err != nil {
		return nil, err
	}
	r, err := b.gl.NewReadback(b.desc, nil)
	if err := keep(b, r, err); err != nil {
		return nil, err
	}
	// The last frame of a run stays in its slot, for verify.
	const ahead = 3
	var last *gles.Texture
	waiting := 0
	discardDownTo := func(n int) (err error) {
		for ; waiting > n && err == nil; waiting-- {
			err = r.Receive(b.ctx, func(*frame.Frame) error { return nil })
		}
		return err
	}
	run := func(n int) (err error) {
		for i := 0; i < n && err == nil; i++ {
			if err = discardDownTo(ahead - 1); err == nil {
				last, waiting = textures[i%frameCount], waiting+1
				_, err = r.Start(last)
			}
		}
		return errors.Join(err, discardDownTo(1), r.Flush(b.ctx))
	}
	return &trial{run: run, verify: func() error {
		if b.desc.Format == frame.RGBA {
			return r.Receive(b.ctx, func(got *frame.Frame) error { return compare(got, b.at(last.Meta().Tag.(int)), 0) })
		}
		drawn, err := b.read(last)
		if err != nil {
			return err
		}
		return r.Receive(b.ctx, func(got *frame.Frame) error { return compare(got, reference.Decode(drawn).Encode(b.desc), 1) })
	}}, nil
}
