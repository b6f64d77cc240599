package gles

import (
	"context"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/gl"
	"github.com/texstream/texstream/internal/stream"
)

// StreamOptions changes how a stream works. Nil, like the zero value, gives a
// newest-frame stream on the best upload path.
type StreamOptions struct {
	// Lossless makes a producer wait for a slot, and Update show every frame in
	// turn. By default a new frame replaces one that has not been shown, and a
	// producer of whole frames never waits for the render thread.
	Lossless bool
	// Upload forces an upload path.
	Upload Upload
	// Slots is the length of the ring, from 3 to 64. The default, 4, keeps the
	// bus busy; 3 saves a frame of memory.
	Slots int
	// Holds is how many frames [Stream.Hold] may keep at once. The default is 4.
	// Their textures are allocated when first needed.
	Holds int
	// CopyThreads caps the threads of [Writer.Write]; see frame.Copier.
	CopyThreads int
	// Mipmaps gives the texture of [Stream.RGBA] a full set of levels.
	Mipmaps bool
	// Notify, if set, is called whenever Update has something to do, to wake an
	// event loop. It runs on a producer's goroutine or on the render thread, and
	// must neither block nor call GL or this package.
	Notify func()
}

// engine returns the options with their upload path made.
func (o *StreamOptions) engine(c *gl.Context, pictures bool) (stream.Options, error) {
	o = orZero(o)
	upload, reason, err := chooseUpload(uploadsOf(&c.Caps), o.Upload)
	var path stream.Path
	switch {
	case upload != UploadShared:
		path = stream.NewGLPath(c, stream.Method(upload))
	case pictures:
		path, err = stream.NewSharedPath(c)
	default:
		path, reason = stream.NewGLPath(c, stream.Persistent), "buffers and volumes are written in place, which shared uploads cannot do"
	}
	return stream.Options{
		Path: path, Reason: reason,
		Slots: o.Slots, Holds: o.Holds, CopyThreads: o.CopyThreads, Lossless: o.Lossless, Mipmaps: o.Mipmaps, Notify: o.Notify,
	}, err
}

// Stream carries frames from a producer, on any goroutine, to a texture. Until
// its first frame the texture is black, and its Meta is zero.
type Stream stream.Stream

func (s *Stream) engine() *stream.Stream { return orZero((*stream.Stream)(s)) }

// NewStream makes a stream for frames like desc.
func (d *Device) NewStream(desc frame.Desc, opts *StreamOptions) (*Stream, error) {
	s, err := made(d.context(), "NewStream", func() (*stream.Stream, error) {
		engine, err := opts.engine(d.context(), true)
		if err != nil {
			return nil, err
		}
		return stream.New(d.painter(), desc, engine)
	})
	return (*Stream)(s), err
}

// Writer returns the producer's side of the stream. Any goroutine may call it.
func (s *Stream) Writer() *Writer { return (*Writer)(s.engine().Writer()) }

// Texture returns the shown frame. It is the same handle for the stream's
// life, through changes of size and format; the stream closes it.
func (s *Stream) Texture() *Texture { return (*Texture)(s.engine().Texture()) }

// Update shows the newest frame, or on a lossless stream the next one, and
// reports whether there was one. It never waits for a producer, and waits for
// the GPU only if that is still busy with all the uploads that the ring allows.
//
// Once the producer has ended with an error and its frames have been shown,
// Update returns that error. The last frame stays drawable.
func (s *Stream) Update() (changed bool, err error) {
	err = s.engine().Context().Do("Update", func() (err error) {
		changed, err = s.engine().Update()
		return err
	})
	return changed, err
}

// Wait sleeps until Update has a frame to show and can do so without waiting.
// When the producer has ended and every frame has been shown, it returns io.EOF
// or the producer's error.
func (s *Stream) Wait(ctx context.Context) error { return s.engine().Wait(ctx) }

// Ended reports whether the producer has ended and every frame has been shown;
// if it ended with an error, also that Update or Wait has returned that. Any
// goroutine may call it.
func (s *Stream) Ended() bool { return s.engine().Ended() }

// Stats returns what the stream has done so far. Any goroutine may call it.
func (s *Stream) Stats() Stats { return statsOf(s.engine().Stats()) }

// Hold returns the shown frame as a texture that keeps its pixels and identity
// while the stream goes on, until it or the stream is closed. Nothing is
// copied. A detector's boxes come late, and belong on the frame that it saw.
func (s *Stream) Hold() (held *Texture, err error) {
	t, err := made(s.engine().Context(), "Hold", s.engine().Hold)
	return (*Texture)(t), err
}

// RGBA returns the shown frame as one plain texture, for Dear ImGui and other
// code that takes a GL name: GL_RGBA8, cropped and upright, top row first,
// straight alpha, holding sRGB codes that sampling does not decode. It is
// converted only when the frame is new. The stream owns it, and its GL name
// stays the same until the frames change size.
func (s *Stream) RGBA() (*Texture, error) {
	t, err := made(s.engine().Context(), "RGBA", s.engine().RGBA)
	return (*Texture)(t), err
}

// Close frees the stream, its textures and the frames held from it, as
// [Device.Close] describes. From other goroutines, close the Writer instead.
func (s *Stream) Close() error { return s.engine().Context().CloseResource(s.engine()) }
