package gles

import (
	"context"
	"fmt"

	"github.com/texstream/texstream/internal/gl"
	"github.com/texstream/texstream/internal/stream"
)

// DataStream carries bytes to a [Buffer] or a [Volume], through the same ring
// and upload paths as a [Stream].
type DataStream stream.DataStream

func (s *DataStream) engine() *stream.DataStream { return orZero((*stream.DataStream)(s)) }

// newDataStream is the NewStream method of a buffer or a volume, which is written in whole units.
func newDataStream(o *gl.Object, what string, unit int, opts *StreamOptions) (*DataStream, error) {
	s, err := made(o.Context, "NewStream", func() (*stream.DataStream, error) {
		if _, err := o.Lendable(o.Context, what); err != nil {
			return nil, err
		}
		engine, err := opts.engine(o.Context, false)
		if err != nil {
			return nil, err
		}
		return stream.NewData(o, what, unit, engine)
	})
	return (*DataStream)(s), err
}

// Fill is [Writer.Fill] for all the bytes of the buffer or volume. Any
// goroutine may call it.
func (s *DataStream) Fill(ctx context.Context, fill func(data []byte) error) error {
	size, _ := s.engine().Size()
	return s.FillRange(ctx, 0, size, fill)
}

// FillRange is [Writer.FillRect] for length bytes at offset, which in a volume
// must be whole layers. Any goroutine may call it.
func (s *DataStream) FillRange(ctx context.Context, offset, length int, fill func(data []byte) error) error {
	if fill == nil {
		return gl.Failed("Fill", fmt.Errorf("%w: the function is nil", ErrInvalid))
	}
	size, unit := s.engine().Size()
	if err := checkRange(offset, length, size, unit); err != nil {
		return gl.Failed("Fill", err)
	}
	return gl.Failed("Fill", s.engine().Fill(ctx, offset, length, fill))
}

// End is [Writer.CloseWithError]. Any goroutine may call it.
func (s *DataStream) End(cause error) { s.engine().Stop(cause) }

// Update is as [Stream.Update].
func (s *DataStream) Update() (changed bool, err error) {
	err = s.engine().Context().Do("Update", func() (err error) {
		changed, err = s.engine().Update()
		return err
	})
	return changed, err
}

// Wait is as [Stream.Wait].
func (s *DataStream) Wait(ctx context.Context) error { return s.engine().Wait(ctx) }

// Stats is as [Stream.Stats].
func (s *DataStream) Stats() Stats { return statsOf(s.engine().Stats()) }

// Close frees the ring, and leaves the buffer or volume open.
func (s *DataStream) Close() error { return s.engine().Context().CloseResource(s.engine()) }
