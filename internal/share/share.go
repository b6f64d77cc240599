// Package share is what gles and interop know of each other's insides: the GL
// storage that one lends to the other, and the interface of an upload path.
// It keeps both out of the public API.
package share

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/texstream/texstream/frame"
)

// The kinds of storage, by their GL targets.
const (
	Planes = 0x0DE1 // GL_TEXTURE_2D, one for each plane
	Volume = 0x806F // GL_TEXTURE_3D
	Layers = 0x8C1A // GL_TEXTURE_2D_ARRAY
	Buffer = 0x8892 // GL_ARRAY_BUFFER
)

// Shape is the size of a storage or a slot.
type Shape struct {
	Format        frame.Format // 0 for a buffer
	Width, Height int
	Bytes         int // of a buffer or a whole volume
}

// ShapeOf returns the shape of a picture.
func ShapeOf(d frame.Desc) Shape { return Shape{Format: d.Format, Width: d.Width, Height: d.Height} }

// Desc returns the format and size as a description.
func (s Shape) Desc() frame.Desc {
	return frame.Desc{Format: s.Format, Width: s.Width, Height: s.Height}
}

// Storage is the GL objects behind a texture, volume or buffer.
type Storage struct {
	Shape
	Target uint32
	Names  [frame.MaxPlanes]uint32
	Lent   bool  // CUDA has it, and GL must keep off
	Guest  Guest // what interop keeps about it, or nil
}

// Guest is interop's side of a Storage.
type Guest interface {
	// Sync brings the GL objects up to date, if the pixels are elsewhere.
	Sync() error
	// Detach lets go of the GL objects, which are about to be deleted.
	Detach()
}

// Layout says where the planes of a picture lie in one block of memory.
type Layout struct {
	Offsets, Strides [frame.MaxPlanes]int
	Bytes            int
}

// Arrange lays out d with strides that are multiples of align. Planes start on
// 512-byte boundaries, which every DMA engine and texture unit accepts.
func Arrange(d frame.Desc, align int) (l Layout) {
	for p := range frame.MaxPlanes {
		if rowBytes, rows := d.PlaneSize(p); rows > 0 {
			l.Offsets[p], l.Strides[p] = roundUp(l.Bytes, 512), roundUp(rowBytes, align)
			l.Bytes = l.Offsets[p] + l.Strides[p]*rows
		}
	}
	return l
}

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// Attach points the planes of f, whose Desc is set, into mem.
func (l Layout) Attach(f *frame.Frame, mem []byte) {
	for p := range f.Planes {
		f.Planes[p] = frame.Plane{}
		if _, rows := f.PlaneSize(p); rows > 0 {
			end := l.Offsets[p] + l.Strides[p]*rows
			f.Planes[p] = frame.Plane{Data: mem[l.Offsets[p]:end:end], Stride: l.Strides[p]}
		}
	}
}

// Texels returns the size of a plane's texture, and the bytes in a texel.
func Texels(d frame.Desc, plane int) (width, height, texelBytes int) {
	info := d.Format.Info()
	rowBytes, rows := d.PlaneSize(plane)
	texelBytes = info.Planes[plane].Channels * info.Sample.Bytes()
	return rowBytes / texelBytes, rows, texelBytes
}

// Region returns the texels of a plane that hold the pixels r, which lie on
// the format's grid.
func Region(format frame.Format, plane int, r image.Rectangle) image.Rectangle {
	d := frame.Desc{Format: format, Width: r.Max.X, Height: r.Max.Y}
	right, bottom, _ := Texels(d, plane)
	p := format.Info().Planes[plane]
	if p.Palette {
		return image.Rect(0, 0, right, bottom)
	}
	return image.Rect(r.Min.X/p.SubX*p.Samples/p.Channels, r.Min.Y/p.SubY, right, bottom)
}

// Slot is one place in a stream's ring. The ring says who may touch it.
type Slot struct {
	Index int
	Shape Shape
	Size  int    // the bytes that Shape needs
	Mem   []byte // where a producer writes

	// What the producer committed. Part is in pixels; for a buffer or a volume
	// its X range is in bytes. The data starts at Mem[0], laid out as Layout.
	Desc      frame.Desc
	Meta      frame.Meta
	Part      image.Rectangle
	Whole     bool
	Layout    Layout
	Committed time.Time
}

// Path is a way from a slot to a storage. Begin and Send run on the producer's
// goroutine, and the rest on the render thread.
type Path interface {
	// Prepare readies a slot of s.Size bytes for a producer. It is called again
	// after each flight, and after Release.
	Prepare(s *Slot) error
	// Begin is called before a producer writes; afterwards s.Mem must be set.
	// Unless it may wait, it gives ErrOccupied for a slot that stays busy.
	Begin(ctx context.Context, s *Slot, wait bool) error
	// Send says that the top rows of s.Part are written.
	Send(s *Slot, rows int) error
	// Upload starts the slot's flight to dst. Outside s.Part, dst must come to
	// hold the pixels of base, which may be dst itself.
	Upload(s *Slot, dst, base *Storage) error
	// Done reports whether the flight is over, waiting up to about patience.
	Done(s *Slot, patience time.Duration) (bool, error)
	// Release frees what Prepare made.
	Release(s *Slot)
}

// Meter takes GPU times for the stream that a frame came from.
type Meter interface {
	UploadTime(time.Duration)
	KernelTime(time.Duration)
}

// Device is a gles.Device from the inside. An object is a *gles.Texture,
// *gles.Volume or *gles.Buffer.
type Device interface {
	// Check gives an error unless GL may be called now.
	Check() error
	// Host makes guest the device's one bridge, to be closed before the device's
	// context dies and after its streams. nil removes it.
	Host(guest interface{ Close() error }) error
	// Storage returns what is behind an object of this device.
	Storage(object any, write bool) (*Storage, error)
	// Inherit gives the texture dst the identity of the frame in src.
	Inherit(dst, src any)
	// Timeout is how long the GPU may be waited for.
	Timeout() time.Duration
	// Timing reports whether GPU times are wanted.
	Timing() bool
	// Meter returns where to report the time spent on the frame in a texture,
	// or nil if nobody asks.
	Meter(texture any) Meter
	// NewStream is gles.Device.NewStream with the given path.
	NewStream(desc frame.Desc, options any, path Path) (Stream, error)
	// Download copies planes, laid out as l, to a GL buffer or, if that is 0,
	// to mem; a buffer goes to mem whole. Upload is the reverse.
	Download(st *Storage, l Layout, buffer uint32, mem []byte) error
	Upload(st *Storage, l Layout, buffer uint32, mem []byte) error
	// Finish waits for the GL work issued so far.
	Finish() error
	// Settle is Finish for a Close: it waits only briefly, leaves GL's errors
	// pending, and reports whether the work has ended.
	Settle() bool
}

// Stream is a gles.Stream from the inside.
type Stream interface {
	// Public returns the *gles.Stream.
	Public() any
	// Deliver commits a whole frame that send puts on its way by other means
	// than the slot's memory. Neither Begin nor Send is called.
	Deliver(ctx context.Context, desc frame.Desc, meta frame.Meta, send func(*Slot) error) error
}

// Inside returns the inside of a *gles.Device. Package gles sets it.
var Inside func(device any) Device

// ErrOccupied reports a slot that an earlier write has yet to leave.
var ErrOccupied = errors.New("the slot is still being written")
