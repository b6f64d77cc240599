package stream

import (
	"context"

	"github.com/texstream/texstream/internal/gl"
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
	if !s.Whole {
		return nil
	}
	p.sending = s
	return p.helper.Do(p.transfer)
}

// send runs in the helper's context.
func (p *sharedPath) send(c *gl.Context, s *Slot) error {
	own := &p.shared[s.Index]
	// This also keeps the uploads of dropped frames from piling up.
	if own.ready != 0 {
		if err := own.ready.Wait(context.Background(), c); err != nil {
			return err
		}
		own.ready.Release()
	}
	c.Transfer(own.storage, s.Part, s.Layout, gl.Memory{Buffer: p.slots[s.Index].buffer})
	c.SettleSoftware()
	own.ready = gl.NewFence()
	return nil
}

func (p *sharedPath) Upload(s *Slot, to Target) (Result, error) {
	if !s.Whole {
		return p.glPath.Upload(s, to)
	}
	own := &p.shared[s.Index]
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
