package interop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/texstream/texstream/gles"
)

// CUDA's work may never end: a kernel loops for ever, or waits for a GL context
// that the driver has reset. The render thread then gives up after the device's
// timeout. Nothing of CUDA's may be freed meanwhile, as that waits for all work.

func (b *Bridge) errHung() error {
	return fmt.Errorf("%w: CUDA's work has not finished after %v; a kernel may be stuck", gles.ErrTimeout, b.inside.Timeout())
}

// finishPasses waits for the work of the passes so far.
func (b *Bridge) finishPasses() error {
	ctx, cancel := context.WithTimeout(background, b.inside.Timeout())
	defer cancel()
	err := b.stream.Wait(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return b.errHung()
	}
	return err
}

// hung waits for the bridge's CUDA streams, and reports whether that was in
// vain. From then on it answers at once, until they have finished after all.
func (b *Bridge) hung() bool {
	if b.overdue != nil {
		select {
		case <-b.overdue:
			b.overdue = nil
		default:
			return true
		}
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		_, _ = b.stream.Wait(background), b.copies.Wait(background) // after an error nothing runs any more
	}()
	select {
	case <-finished:
	case <-time.After(b.inside.Timeout()):
		b.overdue = finished
	}
	return b.overdue != nil
}

// releaseLater is release for a hung GPU. What was not freed goes with the CUDA
// device, if the work ever ends.
func (b *Bridge) releaseLater() {
	go func() { _ = b.release() }() // there is nobody left to tell
}
