package interop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/texstream/texstream/cudatex"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/internal/share"
)

// Options changes how a bridge works. Nil, like the zero value, gives the defaults.
type Options struct {
	// Route forces a route: New fails unless it carries RGBA. A format that it
	// cannot carry takes a later one. RouteHost is taken only if asked for here.
	Route Route
	// GPU is the index of the CUDA device for RouteHost. The other routes use
	// the one that GL runs on.
	GPU int
	// ZeroCopy makes kernels read the frames of the bridge's streams from the
	// memory that the producer wrote. On an integrated GPU that is always so,
	// as it saves a copy; on another, every read would cross the bus.
	ZeroCopy bool
}

// Bridge joins a GL device to CUDA. A device has one at most, and closes it.
type Bridge struct {
	gl     *gles.Device
	inside share.Device
	opts   Options
	route  Route
	closed bool
	done   chan struct{} // the same, for other goroutines

	cuda   *cudatex.Device
	stream *cudatex.Stream // for passes
	copies *cudatex.Stream // for uploads

	guests  map[*guest]struct{}
	streams map[*Stream]struct{}
	pass    loan
	refresh loan     // of textures that GL is about to sample; it may happen during a pass
	stale   []*guest // of the last refresh
	timer   passTimer

	stalled  bool          // since the last loan began, GL has been waited for in vain
	overdue  chan struct{} // if CUDA has been, this is closed when its work ends
	behind   bool          // a pass was given up on, and may still write to its links
	departed []*guest      // closed, and not yet freed

	// These describe the pass that is running.
	current          *Pass
	lent             map[Resource]*guest
	sources, results []*gles.Texture

	notifier notifier
	users    atomic.Int32 // of the CUDA device: the bridge, each open slot, and each Receive under way
}

var background = context.Background()

// New opens the CUDA device that dev renders on. Without NVIDIA's driver it
// gives cudatex.ErrNoDriver, and if GL runs elsewhere, [ErrOtherGPU].
func New(dev *gles.Device, opts *Options) (*Bridge, error) {
	if dev == nil {
		return nil, failed("New", fmt.Errorf("%w: the device is nil", gles.ErrInvalid))
	}
	b := &Bridge{gl: dev, inside: share.Inside(dev), guests: map[*guest]struct{}{}, streams: map[*Stream]struct{}{}, lent: map[Resource]*guest{}}
	if opts != nil {
		b.opts = *opts
	}
	if b.opts.Route > RouteHost {
		return nil, failed("New", fmt.Errorf("%w: unknown %v", gles.ErrInvalid, b.opts.Route))
	}
	b.retain()
	b.pass.bridge, b.refresh.bridge, b.done = b, b, make(chan struct{})
	if err := b.inside.Check(); err != nil {
		return nil, failed("New", err)
	}
	if err := b.inside.Host(b); err != nil {
		return nil, failed("New", err)
	}
	if err := b.open(); err != nil {
		return nil, errors.Join(failed("New", err), b.Close())
	}
	return b, nil
}

func (b *Bridge) open() (err error) {
	index := b.opts.GPU
	if b.opts.Route != RouteHost {
		if index, err = findGPU(b.gl.Info()); err != nil {
			return err
		}
	}
	if b.cuda, err = cudatex.Open(index); err != nil {
		return err
	}
	b.opts.ZeroCopy = b.opts.ZeroCopy || b.cuda.Properties().Integrated
	if b.stream, err = b.cuda.NewStream(); err != nil {
		return err
	}
	if b.copies, err = b.cuda.NewStream(); err != nil {
		return err
	}
	return b.probe()
}

// probe links one texture, so that a machine with no route fails now.
func (b *Bridge) probe() error {
	t, err := b.gl.NewTexture(frame.Desc{Format: frame.RGBA, Width: 16, Height: 16})
	if err != nil {
		return err
	}
	st, err := b.inside.Storage(t, true)
	if err == nil {
		err = b.cuda.Do(func() (err error) {
			g := b.guestOf(st)
			g.link, b.route, err = b.connect(st, true)
			return err
		})
	}
	return errors.Join(err, t.Close())
}

// CUDA returns the CUDA device, for modules and memory. The bridge closes it.
// Any goroutine may call this, and use the result.
func (b *Bridge) CUDA() *cudatex.Device { return b.orZero().cuda }

// Stream returns the CUDA stream on which passes run, for work that prepares
// one. Any goroutine may call it.
func (b *Bridge) Stream() *cudatex.Stream { return b.orZero().stream }

// Route returns the route that RGBA textures take. Any goroutine may call it.
func (b *Bridge) Route() Route { return b.orZero().route }

var zeroBridge Bridge

func (b *Bridge) orZero() *Bridge { return cmp.Or(b, &zeroBridge) }

func (b *Bridge) isZero() bool { return b == nil || b.inside == nil }

func (b *Bridge) check() error {
	if b.isZero() {
		return notMade("bridge", "New")
	}
	if err := b.inside.Check(); err != nil {
		return err
	}
	if b.closed {
		return fmt.Errorf("the bridge is %w", gles.ErrClosed)
	}
	return nil
}

// checkThread is check for a Close, which goes ahead whatever else is wrong.
func (b *Bridge) checkThread() error {
	if err := b.inside.Check(); errors.Is(err, gles.ErrWrongThread) {
		return err
	}
	return nil
}

// Close closes the bridge's streams, gives everything back to GL, and closes
// the CUDA device with all that it made. It works after either context is lost,
// and does nothing the second time. It waits for the GPU; if a kernel outlasts
// the device's timeout it gives gles.ErrTimeout. CUDA's memory is then freed when
// that kernel ends, and GL's objects stay registered while the CUDA context lives.
func (b *Bridge) Close() error {
	if b.isZero() {
		return nil
	}
	if err := b.checkThread(); err != nil || b.closed {
		return failed("Close", err)
	}
	b.closed = true
	close(b.done)
	errs := []error{b.inside.Host(nil), freed(b.pass.end())}
	for s := range b.streams {
		errs = append(errs, s.Close())
	}
	for g := range b.guests {
		if err := g.close(); !errors.Is(err, gles.ErrTimeout) { // which is reported once, below
			errs = append(errs, err)
		}
	}
	// By this wait, too, callers of Submit get their memory back.
	errs = append(errs, cmp.Or(b.freeDeparted(), b.freeWhenIdle(b.release)))
	return failed("Close", errors.Join(errs...))
}

func (b *Bridge) retain() { b.users.Add(1) }

// release closes the CUDA device after its last user. A producer or a receiver
// may outlast Close, and is still using the device's memory.
func (b *Bridge) release() error {
	if b.users.Add(-1) > 0 {
		return nil
	}
	return b.cuda.Close()
}
