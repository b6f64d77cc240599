package gl

import (
	"context"
	"fmt"
	"time"

	"github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/internal/glerr"
)

// Fence is a GLsync: a C pointer, which the collector must not see as one.
type Fence uintptr

// NewFence marks the GL work issued so far, and sends it to the GPU.
func NewFence() Fence {
	f := Fence(gles2.FenceSync(gles2.SYNC_GPU_COMMANDS_COMPLETE, 0))
	gles2.Flush()
	return f
}

// Done reports whether the work before f has finished, waiting up to patience.
func (f Fence) Done(c *Context, patience time.Duration) (bool, error) {
	switch gles2.ClientWaitSync(uintptr(f), 0, uint64(patience)) {
	case gles2.TIMEOUT_EXPIRED:
		return false, nil
	case gles2.ALREADY_SIGNALED, gles2.CONDITION_SATISFIED:
		// After a reset every fence reads as signalled.
		if c.Caps.resetStatus != 0 && uint32(c.Caps.resetStatus.Call()) != gles2.NO_ERROR {
			return false, c.lose()
		}
		return true, nil
	}
	if err := c.Err(); err != nil {
		return false, err
	}
	return false, fmt.Errorf("%w: a fence cannot be waited for", glerr.ErrDriver)
}

func (f *Fence) Release() {
	if *f != 0 {
		gles2.DeleteSync(uintptr(*f))
		*f = 0
	}
}

// Await asks done until it says yes, ctx ends or the device's timeout passes.
func (c *Context) Await(ctx context.Context, done func(patience time.Duration) (bool, error)) error {
	const slice = 20 * time.Millisecond // how soon a cancellation is noticed
	for start := time.Now(); time.Since(start) < c.Options.Timeout; {
		if ok, err := done(min(slice, c.Options.Timeout)); ok || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: a transfer has not finished after %v", glerr.ErrTimeout, c.Options.Timeout)
}

// Finish waits for the GL work issued so far.
func (c *Context) Finish(ctx context.Context) error {
	f := NewFence()
	defer f.Release()
	return c.Await(ctx, func(patience time.Duration) (bool, error) { return f.Done(c, patience) })
}

// Settle is Finish for a Close: it waits only briefly, leaves GL's errors
// pending, and reports whether the work has ended.
func (c *Context) Settle() bool {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	return c.Finish(ctx) == nil
}
