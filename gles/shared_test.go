package gles_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/gles/headless"
	"github.com/texstream/texstream/internal/testing/gltest"
)

var shared = &gles.StreamOptions{Upload: gles.UploadShared}

// The slots and the stream exchange textures, and must never get one that is shown or held.
func TestSharedUploadsLeaveShownAndHeldFramesAlone(t *testing.T) {
	for name, api := range map[string]gltest.API{"es": gltest.ES, "desktop": gltest.Desktop} {
		t.Run(name, func(t *testing.T) {
			dev := gltest.OpenAPI(t, api, nil)
			s := gltest.NewStream(t, dev, gltest.RGBA(64, 64), shared)
			writeNumbered(t, s, 1)
			gltest.Update(t, s)
			for shown := uint64(1); shown < 200; {
				held, err := s.Hold()
				must(t, err)
				first := shown
				for range 3 {
					writeNumbered(t, s, 7)
					showsNumber(t, dev, s.Texture(), shown)
					gltest.Update(t, s)
					shown += 7
				}
				showsNumber(t, dev, held, first)
				must(t, held.Close())
			}
			if st := s.Stats(); st.Upload != gles.UploadShared || st.Path != "shared" {
				t.Errorf("%+v", st)
			}
		})
	}
}

func TestSharedUploadsGoToTheSlotsTextures(t *testing.T) {
	dev := gltest.Open(t, nil)
	s, last := gltest.NewStream(t, dev, gltest.RGBA(8, 8), shared), uint32(0)
	for n := range uint64(10) {
		must(t, dev.Finish())
		writeNumbered(t, s, 1)
		gltest.Update(t, s)
		showsNumber(t, dev, s.Texture(), n+1)
		name, err := s.Texture().Plane(0)
		if err != nil || name == last {
			t.Fatalf("frame %d is in the texture of the one before: %v", n+1, err)
		}
		last = name
	}
}

func TestTheSecondContextEndsThoughTheFirstHasGone(t *testing.T) {
	context, err := headless.New(nil)
	must(t, err)
	dev, err := gles.Attach(context.ProcAddress, nil)
	must(t, err)
	before := runtime.NumGoroutine()
	gltest.NewStream(t, dev, gltest.RGBA(8, 8), shared)
	must(t, context.Close())
	wantError(t, dev.Close(), gles.ErrWrongThread)
	for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal("its goroutine is still there")
		}
	}
}

func TestWhereUploadsCannotBeShared(t *testing.T) {
	t.Run("no extensions", func(t *testing.T) {
		_, err := gltest.Open(t, &gles.Options{NoExtensions: true}).NewStream(gltest.RGBA(8, 8), shared)
		if !errors.Is(err, gles.ErrUnsupported) || !strings.Contains(err.Error(), "use map") {
			t.Error(err)
		}
	})
	t.Run("a buffer", func(t *testing.T) {
		buffer, err := gltest.Open(t, nil).NewBuffer(16)
		must(t, err)
		s, err := buffer.NewStream(shared)
		must(t, err)
		if st := s.Stats(); st.Upload != gles.UploadPersistent || !strings.Contains(st.Reason, "in place") {
			t.Errorf("%+v", st)
		}
	})
}
