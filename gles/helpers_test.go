package gles_test

import (
	"errors"
	"testing"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/internal/testing/gltest"
	"github.com/texstream/texstream/internal/testing/reference"
)

var must = gltest.Must

// eachDevice runs a test with every set of code paths that a context can take.
func eachDevice(t *testing.T, test func(*testing.T, *gles.Device)) {
	for _, c := range []struct {
		name string
		api  gltest.API
		opts gles.Options
	}{
		{"es-fragment", gltest.ES, gles.Options{Stage: gles.StageFragment}},
		{"es-compute", gltest.ES, gles.Options{Stage: gles.StageCompute}},
		{"es-no-extensions", gltest.ES, gles.Options{NoExtensions: true}},
		{"desktop-fragment", gltest.Desktop, gles.Options{Stage: gles.StageFragment}},
		{"desktop-compute", gltest.Desktop, gles.Options{Stage: gles.StageCompute}},
	} {
		t.Run(c.name, func(t *testing.T) { test(t, gltest.OpenAPI(t, c.api, &c.opts)) })
	}
}

// eachUpload runs a test on a stream of each of GL's upload paths.
func eachUpload(t *testing.T, test func(*testing.T, *gles.Device, gles.StreamOptions)) {
	for _, upload := range []gles.Upload{gles.UploadPersistent, gles.UploadShared, gles.UploadMap, gles.UploadOrphan, gles.UploadSubData, gles.UploadDirect} {
		t.Run(upload.String(), func(t *testing.T) { test(t, gltest.Open(t, nil), gles.StreamOptions{Upload: upload}) })
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

// matches fails the test unless a texture shows want, within tolerance codes.
func matches(t *testing.T, dev *gles.Device, tex *gles.Texture, want *reference.Image, tolerance int) {
	t.Helper()
	if err := reference.Compare(gltest.Read(t, dev, tex), want, tolerance); err != nil {
		t.Logf("%v %+v crop %v", tex.Desc(), tex.Desc().Color, tex.Desc().Crop)
		reference.Check(t, gltest.Read(t, dev, tex), want, tolerance)
	}
}

// drawn returns a new RGBA texture with f drawn into it.
func drawn(t *testing.T, dev *gles.Device, f *frame.Frame, w, h int, opts *gles.DrawOptions) *gles.Texture {
	t.Helper()
	src, dst := gltest.Texture(t, dev, f), gltest.NewTexture(t, dev, gltest.RGBA(w, h))
	must(t, dev.Draw(dst, src, opts))
	must(t, src.Close())
	return dst
}

// view returns a frame over the given bytes.
func view(t *testing.T, desc frame.Desc, data ...byte) *frame.Frame {
	t.Helper()
	f, err := frame.View(desc, data, 0)
	must(t, err)
	return f
}

func pixelAt(f *frame.Frame, x, y int) [4]byte { return [4]byte(f.Row(0, y)[4*x:]) }
