package gl

import (
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/internal/glerr"
	"github.com/texstream/texstream/internal/sys/egl"
	"github.com/texstream/texstream/internal/sys/glcall"
)

// Helper is a second context with the objects of the first, on a thread of its
// own. A GPU does one context's transfers and draws in turn, and two contexts'
// side by side.
type Helper struct {
	work       chan func(*Context) error
	results    chan error
	quit, gone chan struct{}
	stop       sync.Once
}

// Helper returns the context's helper, which the first call starts. Caps.Sharing must be set.
func (c *Context) Helper() (*Helper, error) {
	if c.helper != nil {
		return c.helper, nil
	}
	h := &Helper{work: make(chan func(*Context) error), results: make(chan error), quit: make(chan struct{}), gone: make(chan struct{})}
	go h.serve(&Context{Options: c.Options, Log: c.Log, Caps: c.Caps}, c.Caps.Imports.Lib.CurrentContext())
	if err := <-h.results; err != nil {
		return nil, fmt.Errorf("%w: the driver makes no context that shares this one's objects: %w", glerr.ErrUnsupported, err)
	}
	c.helper = h
	c.Own(h)
	return h, nil
}

func (h *Helper) serve(c *Context, first egl.Context) {
	defer close(h.gone)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	lib, display := c.Caps.Imports.Lib, c.Caps.Imports.Display
	// Nobody could act on a failure to clean up.
	defer func() { _ = lib.ReleaseThread() }()
	handle, err := lib.CreateContext(display, 0, egl.ContextSpec{Desktop: !c.Caps.ES, Major: c.Caps.Major, Minor: c.Caps.Minor, Robust: true, Share: first})
	if err == nil {
		defer func() { _ = lib.DestroyContext(display, handle) }()
		err = lib.MakeCurrent(display, 0, handle)
	}
	if h.results <- err; err != nil {
		return
	}
	// Bindings are undone after each job, or they would keep deleted objects alive.
	c.thread, c.context, c.State.ctx, c.Options.NoRestore = glcall.Thread(), glcall.Current(), c, false
	for {
		select {
		case work := <-h.work:
			h.results <- c.guard(func() error { return work(c) })
		case <-h.quit:
			return
		}
	}
}

// Do runs work in the helper's context, and waits for it. Any goroutine may call it.
func (h *Helper) Do(work func(*Context) error) error {
	select {
	case h.work <- work:
		return <-h.results
	case <-h.quit:
		return fmt.Errorf("the device is %w", glerr.ErrClosed)
	}
}

// Stop also comes when the first context has gone, whose objects the helper would keep alive.
func (h *Helper) Stop(error) { h.stop.Do(func() { close(h.quit) }) }

// Release ends the helper, or leaves it to end when its work has.
func (h *Helper) Release(deadline time.Time) error {
	h.Stop(nil)
	select {
	case <-h.gone:
	case <-time.After(time.Until(deadline)):
	}
	return nil
}

// Receive makes the work issued from now on see what the helper wrote to st
// before the fence. The GPU waits for that, and the caller does not.
func (c *Context) Receive(st *Storage, written Fence) {
	gles2.WaitSync(uintptr(written), 0, gles2.TIMEOUT_IGNORED)
	// GL shows another context's changes only in a texture that is bound anew.
	c.State.EditTexture(gles2.TEXTURE_2D, 0)
	for _, name := range st.Names {
		c.State.EditTexture(gles2.TEXTURE_2D, name)
	}
}
