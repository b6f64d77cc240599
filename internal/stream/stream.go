package stream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/gl"
	"github.com/texstream/texstream/internal/glerr"
	"github.com/texstream/texstream/internal/render"
)

// Stream is a gles.Stream.
type Stream struct {
	feed    feed
	painter *render.Painter
	writer  Writer
	texture gl.Texture

	holds map[*gl.Storage]int // how many of held show each
	held  map[*gl.Texture]struct{}
	spare []*gl.Storage // of frames that were held
	next  *gl.Storage   // that the path is uploading to

	rgba      gl.Texture
	converted bool // rgba is of the shown frame
}

// New makes a stream, which the context owns.
func New(p *render.Painter, desc frame.Desc, opts Options) (*Stream, error) {
	c := p.Context()
	if err := c.CheckDesc(desc); err != nil {
		return nil, err
	}
	s := &Stream{painter: p, holds: map[*gl.Storage]int{}, held: map[*gl.Texture]struct{}{}}
	if err := s.feed.open(c, gl.ShapeOf(desc), opts); err != nil {
		return nil, err
	}
	st, err := c.NewBlackPlanes(gl.ShapeOf(desc))
	if err != nil {
		return nil, errors.Join(err, s.feed.release(time.Now()))
	}
	s.texture, s.rgba = gl.MakeTexture(c, st, desc, s), gl.MakeTexture(c, nil, frame.Desc{}, s)
	s.writer.init(&s.feed, p, desc)
	c.Own(s)
	return s, nil
}

// Any goroutine may call these.

func (s *Stream) Context() *gl.Context { return s.feed.ctx }
func (s *Stream) Writer() *Writer      { return &s.writer }
func (s *Stream) Texture() *gl.Texture { return &s.texture }
func (s *Stream) Meter() *gl.Meter     { return &s.feed.meter }
func (s *Stream) Ended() bool          { return s.feed.ended() }
func (s *Stream) Stats() Stats         { return s.feed.stats() }
func (s *Stream) Stop(cause error)     { s.feed.stop(cause) }

// Wait waits, and so needs no Do.
func (s *Stream) Wait(ctx context.Context) error { return s.feed.wait(ctx) }

// Closed reports whether the stream has been released.
func (s *Stream) Closed() bool { return s.feed.closed }

func (s *Stream) check() error {
	_, err := s.texture.Object().Lendable(s.feed.ctx, "stream")
	return err
}

// SetPath makes path the stream's own, for the frames written from now on.
func (s *Stream) SetPath(path Path, reason string) error {
	if err := s.check(); err != nil {
		return err
	}
	s.writer.change(func() { s.writer.path = path })
	s.feed.counter.choose(path, reason)
	return s.feed.service()
}

// Update shows the frame that is due, if one is.
func (s *Stream) Update() (changed bool, err error) {
	if err := s.check(); err != nil {
		return false, err
	}
	return s.feed.update(s.show)
}

// show has the slot's path upload it, and makes the result the stream's texture.
func (s *Stream) show(slot *Slot) (Result, error) {
	shown, imports := s.texture.Storage(), &s.feed.imports
	imports.seq++
	s.next = shown
	result, err := slot.path.Upload(slot, (*target)(s))
	if err != nil {
		if s.next != shown {
			s.feed.ctx.DeleteStorage(s.next)
		}
		slot.dropImport()
		return result, err
	}
	imported := slot.imported.Swap(false)
	if imported {
		imports.add(slot.path, result)
	}
	s.texture.Object().Storage, s.converted = result.Storage, false
	s.texture.Describe(slot.Desc, gl.Identity{Meta: slot.Meta, Meter: &s.feed.meter, Committed: slot.Committed})
	if shown != result.Storage && shown != result.Kept && s.holds[shown] == 0 {
		imports.discard(shown)
	}
	if imported && s.writer.sawImport() {
		err = s.feed.prepare()
	}
	return result, err
}

// target is a Stream as its paths see it.
type target Stream

func (t *target) Cached(key any) *gl.Storage { return t.feed.imports.takeCached(key) }

func (t *target) HeldImports() (count int) {
	for st := range t.holds {
		count += gl.Flag(t.feed.imports.find(st) != nil)
	}
	return count
}

func (t *target) Duplicate(dst, base *gl.Storage) error { return t.painter.Duplicate(dst, base) }

// Storage gives the shown textures, unless they are held, borrowed or of another shape.
func (t *target) Storage(slot *Slot) (dst, base *gl.Storage, err error) {
	c, shown := t.feed.ctx, t.texture.Storage()
	switch {
	case shown.Shape != slot.Shape:
		(*Stream)(t).dropSpares()
		if slot.Whole {
			t.next, err = c.NewPlanes(slot.Shape, false)
		} else {
			t.next, err = c.NewBlackPlanes(slot.Shape)
		}
	case t.holds[shown] == 0 && t.feed.imports.find(shown) == nil:
	case len(t.spare) > 0:
		t.next, t.spare = t.spare[len(t.spare)-1], t.spare[:len(t.spare)-1]
	default:
		t.next, err = c.NewPlanes(slot.Shape, false)
	}
	if slot.Whole || shown.Shape != slot.Shape {
		return t.next, t.next, err
	}
	return t.next, shown, err
}

func (s *Stream) dropSpares() {
	for _, st := range s.spare {
		s.feed.ctx.DeleteStorage(st)
	}
	s.spare = s.spare[:0]
}

// Hold returns a copy of the stream's texture that keeps its storage.
func (s *Stream) Hold() (*gl.Texture, error) {
	st, limit := s.texture.Storage(), s.feed.opts.Holds
	if st == nil {
		return nil, fmt.Errorf("the stream is %w", glerr.ErrClosed)
	}
	if s.holds[st] == 0 && len(s.holds) >= limit {
		return nil, fmt.Errorf("%w: the limit is %d; close one, or raise StreamOptions.Holds", glerr.ErrHoldLimit, limit)
	}
	held := new(s.texture)
	s.holds[st]++
	s.held[held] = struct{}{}
	s.feed.ctx.Own(held)
	return held, nil
}

// Unhold ends one hold.
func (s *Stream) Unhold(t *gl.Texture) {
	st, shown := t.Storage(), s.texture.Storage()
	t.Object().Storage = nil
	delete(s.held, t)
	s.feed.ctx.Disown(t)
	if s.holds[st]--; s.holds[st] > 0 {
		return
	}
	delete(s.holds, st)
	switch {
	case st == shown:
	case st.Shape == shown.Shape && !st.Mapped && s.feed.imports.find(st) == nil:
		s.spare = append(s.spare, st)
	default:
		s.feed.imports.discard(st)
	}
}

// RGBA returns the shown frame as one plain texture.
func (s *Stream) RGBA() (*gl.Texture, error) {
	if err := s.check(); err != nil || s.converted {
		return &s.rgba, err
	}
	c, size, mipmaps := s.feed.ctx, render.UprightSize(s.texture.Desc()), s.feed.opts.Mipmaps
	desc := frame.Desc{Format: frame.RGBA, Width: size.X, Height: size.Y}
	s.rgba.Describe(desc, gl.Identity{})
	if err := c.Resize(&s.rgba.Object().Storage, gl.ShapeOf(desc), mipmaps); err != nil {
		return nil, err
	}
	if err := s.painter.Convert(&s.rgba, &s.texture); err != nil {
		return nil, err
	}
	if mipmaps {
		c.State.EditTexture(gles2.TEXTURE_2D, s.rgba.Storage().Names[0])
		gles2.GenerateMipmap(gles2.TEXTURE_2D)
	}
	err := c.Err()
	s.converted = err == nil
	return &s.rgba, err
}

// Release frees the stream, its textures and the frames held from it.
func (s *Stream) Release(deadline time.Time) error {
	s.Stop(glerr.ErrClosed)
	for t := range s.held {
		s.Unhold(t)
	}
	if st := s.texture.Storage(); st != nil {
		s.feed.imports.discard(st)
		s.texture.Object().Storage = nil
	}
	s.dropSpares()
	s.rgba.Object().Drop()
	return s.feed.release(deadline)
}
