package gles

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"time"
	"unsafe"

	"github.com/texstream/texstream/internal/gl"
	"github.com/texstream/texstream/internal/render"
)

// Options changes how a device works. Nil, like the zero value, gives the defaults.
type Options struct {
	// Logger receives what the device has to say. Nil discards it.
	Logger *slog.Logger
	// Debug sends the driver's KHR_debug messages to Logger too.
	Debug bool
	// Timing measures the GPU times in [Stats]. On OpenGL ES it reads, and so
	// clears, GL_GPU_DISJOINT_EXT.
	Timing bool
	// NoRestore skips saving and restoring the host's GL state. Calls still
	// work whatever state they find, and leave bindings and settings undefined.
	NoRestore bool
	// NoExtensions keeps to what OpenGL ES 3.0 guarantees: no persistent
	// buffers, compute shaders or timers. It helps to tell a driver's fault
	// from a program's.
	NoExtensions bool
	// Stage forces the kind of shader that draws pictures.
	Stage Stage
	// Timeout is how long the GPU may take over a transfer or a CUDA pass before
	// a call that waits for it gives up with [ErrTimeout]. The default is 10 seconds.
	Timeout time.Duration
}

// Stage is the kind of shader that converts and scales pictures. Only a fragment
// shader can blend or write to a window, so there the compute stage works into a
// texture that one then copies, unless the draw is light or by a [Shader].
type Stage uint8

// The stages. Which is faster depends on the GPU: one made for computing has
// little raster hardware.
const (
	StageAuto Stage = iota // time both at the first large draw, and keep the faster
	StageFragment
	StageCompute
)

// Info describes a device's context.
type Info struct {
	Vendor, Renderer, Version string
	ES                        bool // OpenGL ES, not desktop OpenGL
	Major, Minor              int
	Software                  bool // it renders on the CPU
	MaxTextureSize            int
	Compute                   bool     // it has compute shaders
	Uploads                   []Upload // the paths that it offers, with UploadAuto's first
}

// Device is texstream's presence in one GL context.
type Device render.Painter

// Attach returns a device for the GL context that is current on this thread,
// which becomes the render thread and stays locked to the goroutine until
// Close. procAddress finds GL functions, as glfw.GetProcAddress does.
func Attach(procAddress func(name string) unsafe.Pointer, opts *Options) (*Device, error) {
	runtime.LockOSThread()
	d, err := attach(procAddress, *orZero(opts))
	if err != nil {
		runtime.UnlockOSThread()
	}
	return d, gl.Failed("Attach", err)
}

func attach(procAddress func(string) unsafe.Pointer, opts Options) (*Device, error) {
	switch {
	case procAddress == nil:
		return nil, fmt.Errorf("%w: procAddress is nil", ErrInvalid)
	case opts.Timeout < 0 || opts.Stage > StageCompute:
		return nil, fmt.Errorf("%w: a negative Timeout or an unknown Stage", ErrInvalid)
	}
	c, err := gl.Attach(procAddress, cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)), gl.Options{
		Timing: opts.Timing, NoRestore: opts.NoRestore, NoExtensions: opts.NoExtensions, Timeout: cmp.Or(opts.Timeout, 10*time.Second),
	})
	if err != nil {
		return nil, err
	}
	if opts.Stage == StageCompute && !c.Caps.Compute {
		return nil, fmt.Errorf("%w: compute shaders need OpenGL ES 3.1 or OpenGL 4.3", ErrUnsupported)
	}
	if opts.Debug {
		c.StartDebug()
	}
	return (*Device)(render.New(c, render.Stage(opts.Stage))), nil
}

// orZero has nil stand for a zero value: for options, the defaults, and for an
// object, one whose methods say that no device made it.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func (d *Device) painter() *render.Painter { return (*render.Painter)(d) }

func (d *Device) context() *gl.Context { return d.painter().Context() }

// made runs build under gl.Context.Do, and returns its result only if all went well.
func made[T any](c *gl.Context, op string, build func() (*T, error)) (*T, error) {
	var result *T
	err := c.Do(op, func() (err error) {
		result, err = build()
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Info describes the context. Any goroutine may call it.
func (d *Device) Info() Info {
	if d.context() == nil {
		return Info{}
	}
	c := &d.context().Caps
	return Info{
		Vendor: c.Vendor, Renderer: c.Renderer, Version: c.Version, ES: c.ES, Major: c.Major, Minor: c.Minor,
		Software: c.Software, MaxTextureSize: c.MaxTextureSize, Compute: c.Compute, Uploads: uploadsOf(c),
	}
}

// Finish waits until the GPU has done all that was asked of it so far.
// Streaming never needs it; timing does.
func (d *Device) Finish() error {
	c := d.context()
	return c.Do("Finish", func() error { return c.Finish(context.Background()) })
}

// Close frees all that the device made. Call it before the context is
// destroyed. It wakes blocked producers and cancels CopyFrom, and waits two
// seconds at most for callbacks to return; see [ErrBusy]. It works after the
// context is lost, and a second Close does nothing.
func (d *Device) Close() error {
	closed, err := d.context().Close()
	if closed {
		runtime.UnlockOSThread()
	}
	return err
}
