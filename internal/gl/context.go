// Package gl is the engine's hold on one GL context: its capabilities, the
// host's state, errors, fences, storage and transfers. It runs no shader.
//
// Everything needs the render thread and a call of [Context.Do] around it,
// unless it says otherwise. Package gles has checked the arguments.
//
// Its public types are these under another name, converted by pointer. So
// [Texture], [Buffer] and [Volume] must export no field and embed nothing.
package gl

import (
	"cmp"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/internal/glerr"
	"github.com/texstream/texstream/internal/sys/glcall"
)

// Options are those of gles.Options that the context needs, with the defaults filled in.
type Options struct {
	Timing, NoRestore, NoExtensions bool
	Timeout                         time.Duration
}

// Context is texstream's presence in one GL context.
type Context struct {
	Options Options
	Log     *slog.Logger
	Caps    Caps
	State   State
	Bridge  Bridge // nil if it has none

	thread  uintptr
	context glcall.Context
	closed  atomic.Bool
	lost    error

	depth     int        // of nested calls of Do
	unflushed bool       // GL may be sitting on a draw
	staging   PackBuffer // of the reads that wait
	objects   map[Resource]struct{}
	helper    *Helper // nil until it is needed
	stopDebug func()

	// go-gl's pointer arguments escape, so results go here and not on the stack.
	Ints     [16]int32
	Floats   [16]float32
	viewport [4]float32
	flags    [4]bool
	name     uint32
	wide     uint64
}

// Bridge is a context's link to CUDA.
type Bridge interface {
	// Collect finishes what [Registration.Retire] began, as far as that takes no wait.
	Collect()
	// Close comes after that of the context's resources.
	Close() error
}

var errNoContext = fmt.Errorf("%w: no GL context is current here; lock the goroutine to its thread and make the context current first", glerr.ErrWrongThread)

// Attach returns the context that is current on this thread, which the caller has locked.
func Attach(procAddress func(string) unsafe.Pointer, log *slog.Logger, opts Options) (*Context, error) {
	if procAddress("glGetString") == nil {
		return nil, errNoContext
	}
	c := &Context{Options: opts, Log: log, thread: glcall.Thread(), context: glcall.Current(), objects: map[Resource]struct{}{}}
	c.State.ctx = c
	load(procAddress)
	c.begin()
	err := c.Caps.read(c, procAddress)
	if glErr := c.end(); err != nil || glErr != nil || c.lost != nil {
		return nil, cmp.Or(c.lost, err, glErr)
	}
	return c, nil
}

// Failed names the public call that an error came from.
func Failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("gles: %s: %w", op, err)
}

// Do is the way in for every public call that uses GL: it checks the thread,
// runs work, collects GL's errors, and restores the host's state, also if work
// panics. c may be nil.
func (c *Context) Do(op string, work func() error) error { return Failed(op, c.guard(work)) }

func (c *Context) guard(work func() error) (err error) {
	if err := c.Check(); err != nil {
		return err
	}
	c.begin()
	defer func() {
		if glErr := c.end(); err == nil || c.lost != nil {
			err = cmp.Or(c.lost, glErr)
		}
	}()
	if c.lost != nil {
		return c.lost
	}
	if c.Bridge != nil && c.depth == 1 {
		c.Bridge.Collect()
	}
	return work()
}

// Closed reports whether Close has been called. Any goroutine may ask.
func (c *Context) Closed() bool { return c.closed.Load() }

// Lost reports whether the GPU has been reset.
func (c *Context) Lost() bool { return c.lost != nil }

// Drew notes a draw that Flush has yet to send.
func (c *Context) Drew() { c.unflushed = true }

// Flush sends the draws so far to the GPU.
func (c *Context) Flush() {
	if c.unflushed {
		gles2.Flush()
		c.unflushed = false
	}
}

func (c *Context) OnRenderThread() bool { return glcall.Thread() == c.thread }

func (c *Context) checkThread() error {
	if !c.OnRenderThread() {
		return fmt.Errorf("%w: call this from the goroutine that called Attach", glerr.ErrWrongThread)
	}
	if !c.context.IsCurrent() {
		return fmt.Errorf("%w: the device's context is not current; make it current first", glerr.ErrWrongThread)
	}
	return nil
}

// Check gives an error unless GL may be called now.
func (c *Context) Check() error {
	if c == nil {
		return fmt.Errorf("%w: there is no device; use Attach, and the device's New methods", glerr.ErrInvalid)
	}
	if c.Closed() {
		return fmt.Errorf("the device is %w", glerr.ErrClosed)
	}
	if err := c.checkThread(); err != nil {
		return err
	}
	return c.lost
}

func (c *Context) begin() {
	if c.depth++; c.depth == 1 {
		if err := c.Err(); err != nil && c.lost == nil {
			c.Log.Warn("the host left a GL error pending", "error", err)
		}
	}
}

func (c *Context) end() error {
	if c.depth--; c.depth == 0 {
		c.State.restore()
	}
	return c.Err()
}

// Err clears GL's error flags and returns the first.
func (c *Context) Err() error {
	var first error
	for range 8 { // a lost context may raise its error for ever
		switch code := gles2.GetError(); code {
		case gles2.NO_ERROR:
			return first
		case gles2.CONTEXT_LOST:
			return c.lose()
		case gles2.OUT_OF_MEMORY:
			first = glerr.ErrOutOfMemory // flags come in any order, and the others follow from this one
		default:
			first = cmp.Or(first, fmt.Errorf("%w %#x; Options.Debug gives the driver's reason", glerr.ErrDriver, code))
		}
	}
	return first
}

// lose records that the context is lost, and tells those who wait.
func (c *Context) lose() error {
	if c.lost == nil {
		c.lost = fmt.Errorf("%w; close the device and attach to a new context", glerr.ErrContextLost)
		c.stopAll(c.lost)
	}
	return c.lost
}
