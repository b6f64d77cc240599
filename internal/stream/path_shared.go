package stream

import (
	"errors"

	"github.com/texstream/texstream/internal/gl"
	"github.com/texstream/texstream/internal/glerr"
)

// sharedPath is the persistent path with textures for each slot. The context's
// helper fills them as soon as a frame is written, and Update exchanges them
// with the stream's, so an upload overlaps the draws of the frames before it.
// Parts of a frame go the persistent way.
type sharedPath struct {
	glPath
	helper *gl.Helper
	shared [MaxSlots]sharedSlot

	// These belong to the producer that has a slot, and spare Send a closure.
	sending  *Slot
	transfer func(*gl.Context) error
}

type sharedSlot struct {
	storage *gl.Storage
	// ready follows the making of the storage, or an upload that Update has not
	// taken. The fence of a slot's flight covers all else.
	ready gl.Fence
	sent  bool // the storage is to get the slot's frame
}

// NewSharedPath returns the path for one stream of pictures. The context must offer it.
func NewSharedPath(c *gl.Context) (Path, error) {
	helper, err := c.Helper()
	p := &sharedPath{glPath: glPath{ctx: c, method: Persistent}, helper: helper}
	p.transfer = func(helper *gl.Context) error { return p.send(helper, p.sending) }
	return p, err
}

func (p *sharedPath) Traits() Traits { return Traits{Name: "shared"} }

func (p *sharedPath) Prepare(s *Slot) (err error) {
	own := &p.shared[s.Index]
	if err := p.glPath.Prepare(s); err != nil || own.storage != nil {
		return err
	}
	if own.storage, err = p.ctx.NewPlanes(s.Shape, false); err != nil {
		return err
	}
	own.ready = gl.NewFence()
	return p.ctx.Err()
}

func (p *sharedPath) Send(s *Slot, _ int) error {
	p.sending, p.shared[s.Index].sent = s, false
	if !s.Whole {
		return nil
	}
	if err := p.helper.Do(p.transfer); err != nil && !errors.Is(err, glerr.ErrClosed) { // the render thread will meet the cause, if it lasts
		p.shared[s.Index].sent = false
		p.ctx.Log.Warn("a shared upload failed, and is left to Update", "error", err)
	}
	return nil
}

// send runs in the helper's context. It leaves the frame to Update if the GPU is
// behind, so that no producer waits and the uploads of dropped frames do not pile up.
func (p *sharedPath) send(c *gl.Context, s *Slot) error {
	own := &p.shared[s.Index]
	if own.ready != 0 {
		if done, err := own.ready.Done(c, 0); !done {
			return err
		}
		own.ready.Release()
	}
	c.Transfer(own.storage, s.Part, s.Layout, gl.Memory{Buffer: p.slots[s.Index].buffer})
	c.SettleSoftware()
	own.ready, own.sent = gl.NewFence(), true
	return nil
}

func (p *sharedPath) Upload(s *Slot, to Target) (Result, error) {
	own := &p.shared[s.Index]
	if !own.sent {
		return p.glPath.Upload(s, to)
	}
	old, _, err := to.Storage(s)
	if err != nil {
		return Result{}, err
	}
	p.ctx.Receive(own.storage, own.ready)
	own.ready.Release()
	p.slots[s.Index].fence = gl.NewFence()
	if err := p.ctx.Err(); err != nil {
		return Result{}, err
	}
	result := Result{Storage: own.storage, Kept: old}
	own.storage = old
	return result, nil
}

func (p *sharedPath) Release(s *Slot) {
	own := &p.shared[s.Index]
	own.ready.Release()
	p.ctx.DeleteStorage(own.storage)
	own.storage = nil
	p.glPath.Release(s)
}
