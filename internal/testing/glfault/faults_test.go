package glfault_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	gl "github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/internal/testing/glfault"
	"github.com/texstream/texstream/internal/testing/gltest"
	"github.com/texstream/texstream/internal/testing/gltour"
	"github.com/texstream/texstream/internal/testing/reference"
)

func open(t *testing.T, opts *gles.Options) (*gles.Device, *glfault.Driver) {
	t.Helper()
	driver, find := glfault.Interpose(newContext(t).ProcAddress)
	driver.Replace = map[string]func(glfault.Call) uintptr{}
	return attachForTest(t, driver, find, opts), driver
}

// attachForTest returns a device whose Close, at the end of the test, must leave nothing.
func attachForTest(t *testing.T, driver *glfault.Driver, find procAddress, opts *gles.Options) *gles.Device {
	t.Helper()
	dev := attach(t, find, opts)
	t.Cleanup(func() {
		if must(t, dev.Close()); driver.Leaks() != nil {
			t.Errorf("leaked %q", driver.Leaks())
		}
	})
	return dev
}

func returning(result uintptr) func(glfault.Call) uintptr {
	return func(glfault.Call) uintptr { return result }
}

func wantError(t *testing.T, err error, wanted ...error) {
	t.Helper()
	for _, want := range wanted {
		if !errors.Is(err, want) {
			t.Fatalf("got the error %v, want %v", err, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

var small = gltest.RGBA(4, 4)

func noise(seed uint64) *frame.Frame { return reference.Random(small, 0, seed) }

// untilError repeats a call on another goroutine, and gives the error that ends it.
func untilError(call func() error) <-chan error {
	result := make(chan error, 1)
	go func() {
		var err error
		for err == nil {
			err = call()
		}
		result <- err
	}()
	return result
}

// busy returns a lossless stream with a producer, and a readback with a receiver.
func busy(t *testing.T, dev *gles.Device) (s *gles.Stream, r *gles.Readback, producer, receiver <-chan error) {
	s = gltest.NewStream(t, dev, small, &gles.StreamOptions{Lossless: true})
	r, err := dev.NewReadback(small, nil)
	must(t, err)
	producer = untilError(func() error { return s.Writer().Write(t.Context(), noise(1)) })
	receiver = untilError(func() error { return r.Receive(t.Context(), func(*frame.Frame) error { return nil }) })
	return s, r, producer, receiver
}

func TestLostContextWakesEveryoneAndANewDeviceWorks(t *testing.T) {
	t.Run("lost", func(t *testing.T) {
		dev, driver := open(t, &gles.Options{Debug: true, Timing: true})
		s, r, producer, receiver := busy(t, dev)
		must(t, s.Wait(t.Context()))
		gltest.Update(t, s)
		must(t, second(r.Start(s.Texture())))

		driver.Inject(glfault.Reset, 0)
		wantError(t, second(s.Update()), gles.ErrContextLost)
		wantError(t, <-producer, gles.ErrContextLost, gles.ErrClosed)
		wantError(t, <-receiver, gles.ErrContextLost)
		wantError(t, s.Wait(t.Context()), gles.ErrContextLost)
		wantError(t, r.Wait(t.Context()), gles.ErrContextLost)
		wantError(t, second(dev.NewStream(small, nil)), gles.ErrContextLost)
		must(t, s.Close())
	})
	t.Run("new", func(t *testing.T) {
		dev, _ := open(t, nil)
		for _, leg := range gltour.All() {
			must(t, (&gltour.Tour{Ctx: t.Context(), Dev: dev}).Walk(leg))
		}
	})
}

// With EXT_robustness alone a reset raises no error, and every fence reads as signalled.
func TestSilentResetDeliversNoFrame(t *testing.T) {
	dev, driver := open(t, nil)
	s, r, _, receiver := busy(t, dev)
	must(t, second(r.Start(s.Texture())))
	driver.Replace["GetGraphicsResetStatus"] = returning(gl.GUILTY_CONTEXT_RESET)
	wantError(t, r.Flush(t.Context()), gles.ErrContextLost)
	if wantError(t, <-receiver, gles.ErrContextLost); r.Stats().Received != 0 {
		t.Errorf("%+v", r.Stats())
	}
}

func TestOutOfMemoryAtAResizeEndsThatStreamAlone(t *testing.T) {
	dev, driver := open(t, nil)
	s, other := gltest.NewStream(t, dev, small, nil), gltest.NewStream(t, dev, small, nil)
	gltest.Show(t, s, noise(1))
	must(t, s.Writer().Reconfigure(gltest.RGBA(8, 8)))
	producer := untilError(func() error { return s.Writer().Fill(t.Context(), func(*frame.Frame) error { return nil }) })
	driver.Replace["MapBufferRange"] = returning(0)
	wantError(t, second(s.Update()), gles.ErrOutOfMemory)
	wantError(t, <-producer, gles.ErrOutOfMemory, gles.ErrClosed)

	clear(driver.Replace)
	gltest.SameBytes(t, gltest.Read(t, dev, s.Texture()), noise(1))
	gltest.Show(t, other, noise(2))
	gltest.SameBytes(t, gltest.Read(t, dev, other.Texture()), noise(2))
}

func TestFailedUnmapLosesOneFrame(t *testing.T) {
	dev, driver := open(t, nil)
	s := gltest.NewStream(t, dev, small, &gles.StreamOptions{Upload: gles.UploadMap})
	buffer, err := dev.NewBuffer(4)
	must(t, err)
	for round := range uint64(6) {
		gltest.Show(t, s, noise(round))
		driver.Replace["UnmapBuffer"] = func(c glfault.Call) uintptr { c.Forward(); return gl.FALSE }
		must(t, s.Writer().Write(t.Context(), noise(99)))
		wantError(t, second(s.Update()), gles.ErrFrameLost)
		wantError(t, buffer.Read(0, make([]byte, 4)), gles.ErrFrameLost)
		clear(driver.Replace)
		gltest.SameBytes(t, gltest.Read(t, dev, s.Texture()), noise(round))
	}
	if st := s.Stats(); st.Written != 12 || st.Shown != 6 || st.Dropped != 6 {
		t.Errorf("%+v", st)
	}
}

func neverSignalled(glfault.Call) uintptr {
	time.Sleep(time.Millisecond)
	return gl.TIMEOUT_EXPIRED
}

func TestFenceThatNeverSignalsTimesOut(t *testing.T) {
	dev, driver := open(t, &gles.Options{Timeout: 30 * time.Millisecond})
	s, r, producer, receiver := busy(t, dev)
	driver.Replace["ClientWaitSync"] = neverSignalled
	var err error
	for err == nil {
		if err = s.Wait(t.Context()); err == nil {
			gltest.Update(t, s)
		}
	}
	wantError(t, err, gles.ErrTimeout)
	wantError(t, <-producer, gles.ErrTimeout, gles.ErrClosed)
	// No slot may come round again while the GPU could be reading it.
	if st := s.Stats(); st.Shown != 2 || st.Written > 4 {
		t.Errorf("%+v", st)
	}

	must(t, second(r.Start(s.Texture())))
	wantError(t, r.Flush(t.Context()), gles.ErrTimeout)
	if wantError(t, <-receiver, gles.ErrTimeout); r.Stats().Received != 0 {
		t.Errorf("%+v", r.Stats())
	}
	wantError(t, dev.Finish(), gles.ErrTimeout)
}

func TestCancelledWaitForTheGPULeavesTheStreamSound(t *testing.T) {
	dev, driver := open(t, nil)
	s := gltest.NewStream(t, dev, small, &gles.StreamOptions{Slots: 3})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	driver.Replace["ClientWaitSync"] = neverSignalled
	gltest.Show(t, s, noise(1))
	must(t, s.Writer().Write(t.Context(), noise(2)))
	wantError(t, s.Wait(ctx), context.Canceled)
	clear(driver.Replace)
	gltest.Update(t, s)
	gltest.SameBytes(t, gltest.Read(t, dev, s.Texture()), noise(2))
}

func TestSharedUploadsHoldUpNoProducerBehindAHungGPU(t *testing.T) {
	dev, driver := open(t, &gles.Options{Timeout: 30 * time.Millisecond})
	s := gltest.NewStream(t, dev, small, &gles.StreamOptions{Upload: gles.UploadShared, Slots: 3})
	driver.Replace["ClientWaitSync"] = neverSignalled
	defer clear(driver.Replace)
	gltest.Show(t, s, noise(1))
	for seed := range uint64(10) {
		must(t, s.Writer().Write(t.Context(), noise(seed)))
	}
	wantError(t, s.Wait(t.Context()), gles.ErrTimeout)
}

func TestFailedFenceIsAnError(t *testing.T) {
	dev, driver := open(t, nil)
	driver.Replace["ClientWaitSync"] = returning(gl.WAIT_FAILED)
	wantError(t, dev.Finish(), gles.ErrDriver)
}

func TestTextureThatCannotBeDrawnInto(t *testing.T) {
	dev, driver := open(t, nil)
	driver.Replace["CheckFramebufferStatus"] = returning(gl.FRAMEBUFFER_INCOMPLETE_ATTACHMENT)
	wantError(t, dev.Clear(gltest.NewTexture(t, dev, frame.Desc{Format: frame.RGBAF32, Width: 1, Height: 1}), nil), gles.ErrUnsupported)
}

func TestContextsThatWillNotDo(t *testing.T) {
	driver, find := glfault.Interpose(newContext(t).ProcAddress)
	for _, version := range []string{"OpenGL ES 2.0 Old", "OpenGL ES-CM 1.1", "2.1 Old", "3.2.0 Old", "3.3.0 without texture storage", "rubbish"} {
		driver.Replace = map[string]func(glfault.Call) uintptr{"GetString": returning(glfault.String(version)), "GetStringi": returning(0)}
		_, err := gles.Attach(find, nil)
		if wantError(t, err, gles.ErrUnsupported); !strings.Contains(err.Error(), version) {
			t.Errorf("the error does not name the version: %v", err)
		}
	}
}

func TestLimitsAreRefusedBeforeAnyGLCall(t *testing.T) {
	dev, driver := open(t, nil)
	before := driver.Calls
	wide, huge := gltest.RGBA(dev.Info().MaxTextureSize+1, 1), gltest.RGBA(frame.MaxSide, frame.MaxSide)
	for _, desc := range []frame.Desc{wide, huge} {
		wantError(t, second(dev.NewStream(desc, nil)), frame.ErrTooLarge)
		wantError(t, second(dev.NewTexture(desc)), frame.ErrTooLarge)
		wantError(t, second(dev.NewReadback(desc, nil)), frame.ErrTooLarge)
	}
	for _, depth := range []int{1025, 1 << 20, 1 << 62} {
		wantError(t, second(dev.NewVolume(gles.VolumeDesc{Format: frame.Gray, Width: 1024, Height: 1024, Depth: depth})), frame.ErrTooLarge)
	}
	wantError(t, second(dev.NewBuffer(frame.MaxBytes+1)), gles.ErrInvalid)
	wantError(t, second(dev.NewReadback(small, &gles.ReadbackOptions{Slots: 65})), gles.ErrInvalid)
	for _, opts := range []gles.StreamOptions{{Slots: 2}, {Slots: 65}, {Holds: -1}, {CopyThreads: -1}, {Upload: gles.UploadCUDA}, {Upload: 99}} {
		wantError(t, second(dev.NewStream(small, &opts)), gles.ErrInvalid)
	}
	if driver.Calls != before {
		t.Errorf("%d GL calls were made", driver.Calls-before)
	}
}

// What a driver may do for itself here shows in no picture, so the calls are checked.
func TestSteadyFrameMakesNothingAndFencesItsStores(t *testing.T) {
	for renderer, want := range map[string]string{
		"a GPU":    "MemoryBarrier DispatchCompute MemoryBarrier",
		"llvmpipe": "Finish MemoryBarrier DispatchCompute MemoryBarrier", // see settleSoftware in gles
	} {
		t.Run(renderer, func(t *testing.T) {
			if got := steadyCalls(t, renderer); got != want {
				t.Errorf("the frame called %s, want %s", got, want)
			}
		})
	}
}

// steadyCalls lists the costly calls of a stream's third frame, on a driver that gives that name.
func steadyCalls(t *testing.T, renderer string) string {
	t.Helper()
	driver, find := glfault.Interpose(newContext(t).ProcAddress)
	driver.Replace = map[string]func(glfault.Call) uintptr{"GetString": func(c glfault.Call) uintptr {
		if c.Arg(0) == gl.RENDERER {
			return glfault.String(renderer)
		}
		return c.Forward()
	}}
	dev := attachForTest(t, driver, find, &gles.Options{Stage: gles.StageCompute})
	s, dst := gltest.NewStream(t, dev, small, nil), gltest.NewTexture(t, dev, small)
	var order []string
	for round := range 3 {
		must(t, dev.Finish())
		for _, name := range []string{"Finish", "GenBuffers", "GenTextures", "BufferData", "LinkProgram", "MemoryBarrier", "DispatchCompute"} {
			if round == 2 {
				driver.Replace[name] = func(c glfault.Call) uintptr { order = append(order, c.Name); return c.Forward() }
			}
		}
		gltest.Show(t, s, noise(1))
		must(t, dev.Draw(dst, s.Texture(), nil))
	}
	return strings.Join(order, " ")
}
