package stream

import (
	"context"
	"errors"
	"image"
	"sync/atomic"
	"time"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/gl"
)

// Path is a way into a texture.
//
// A stream has a path of its own, which gives the slots their memory and
// carries what producers write there. A frame that lies elsewhere brings a path
// with it to [Writer.Import]; such a one embeds [NoSlotMemory].
//
// Traits, Begin, Send and Return may run on any goroutine, and the rest run on
// the render thread.
type Path interface {
	Traits() Traits

	// Prepare readies a slot of s.Size bytes for a producer. It is called again
	// after each flight, and after Release.
	Prepare(s *Slot) error
	// Release frees what Prepare made, if anything.
	Release(s *Slot)
	// Begin is called before a producer writes; afterwards s.Mem must be set.
	// Unless it may wait, it gives ErrOccupied for a slot that stays busy.
	Begin(ctx context.Context, s *Slot, wait bool) error
	// Send says that the top rows of s.Part are written.
	Send(s *Slot, rows int) error

	// Upload starts the slot's flight, and says which textures will show it.
	Upload(s *Slot, to Target) (Result, error)
	// Done reports whether the flight is over, waiting up to about patience.
	Done(s *Slot, patience time.Duration) (bool, error)
	// Return gives an imported frame back to its owner. It is called once,
	// whatever became of the frame, when the GPU no longer reads it.
	Return()
}

// Traits is what a path says of itself.
type Traits struct {
	Name string // for Stats
	// Banded paths want Send while a frame is still being copied to the slot.
	Banded bool
	// OutsideGL paths leave the pixels where GL does not see them until it asks.
	// They time themselves, and a path that writes their streams' textures in GL
	// must detach them first.
	OutsideGL bool
}

// Target is what a path may ask of the stream during Upload.
type Target interface {
	// Storage returns textures of the stream's to copy the slot to. Outside
	// s.Part, dst must come to hold the pixels of base, which may be dst itself.
	Storage(s *Slot) (dst, base *gl.Storage, err error)
	// Duplicate copies base to dst.
	Duplicate(dst, base *gl.Storage) error
	// Cached takes the textures of a returned frame that had this Result.Key, or gives nil.
	Cached(key any) *gl.Storage
	// HeldImports counts the imported frames that the stream's user holds.
	HeldImports() int
}

// Result is the outcome of an Upload.
type Result struct {
	Storage *gl.Storage
	// Borrowed says that Storage is not the Target's, but the path's view of an
	// imported frame. The stream never writes it, and frees it after Return.
	Borrowed bool
	// Key, if not nil, has borrowed storage kept a while for Target.Cached.
	Key any
	// Kept is the Target's storage, if the path has taken that in exchange for Storage.
	Kept *gl.Storage
	// CopyReason says why an imported frame is not shown in place.
	CopyReason string
}

// ErrOccupied reports a slot that an earlier write has yet to leave.
var ErrOccupied = errors.New("the slot is still being written")

// NoSlotMemory is the part of a Path that has nothing to do for an imported frame.
type NoSlotMemory struct{}

func (NoSlotMemory) Prepare(*Slot) error                      { return nil }
func (NoSlotMemory) Release(*Slot)                            {}
func (NoSlotMemory) Begin(context.Context, *Slot, bool) error { return nil }
func (NoSlotMemory) Send(*Slot, int) error                    { return nil }
func (NoSlotMemory) Done(*Slot, time.Duration) (bool, error)  { return true, nil }

// Slot is one place in a stream's ring. The ring says who may touch it.
type Slot struct {
	Index int
	Shape gl.Shape
	Size  int    // the bytes that Shape needs
	Mem   []byte // where a producer writes

	// What the producer committed. Part is in pixels; for a buffer or a volume
	// its X range is in bytes. The data starts at Mem[0], laid out as Layout.
	Desc      frame.Desc
	Meta      frame.Meta
	Part      image.Rectangle
	Whole     bool
	Layout    gl.Layout
	Committed time.Time

	path     Path        // that carries this frame
	owner    Path        // that has prepared the slot, or nil
	imported atomic.Bool // path is owed a Return; whoever clears this sees to that
}

// dropImport returns an imported frame that will not be shown.
func (s *Slot) dropImport() {
	if s.imported.Swap(false) {
		s.path.Return()
	}
}

func (s *Slot) release() {
	if s.owner != nil {
		s.owner.Release(s)
	}
}
