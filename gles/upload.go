package gles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/texstream/texstream/internal/gl"
)

// Upload is a way by which frames reach the GPU. All give the same bytes.
type Upload uint8

// The upload paths.
const (
	UploadAuto       Upload = iota // the best that the context offers
	UploadPersistent               // producers write into buffers that stay mapped
	UploadMap                      // the same, but Update maps and unmaps them
	UploadOrphan                   // Update copies with glBufferData
	UploadSubData                  // Update copies with glBufferSubData
	UploadDirect                   // Update copies with glTexSubImage2D from ordinary memory
	UploadCUDA                     // a CUDA stream copies; package interop makes such streams
	UploadShared                   // as UploadPersistent, but a second context uploads while this one draws
)

var uploadNames = []string{"auto", "persistent", "map", "orphan", "subdata", "direct", "cuda", "shared"}

// String returns the path's name in lower case.
func (u Upload) String() string { return nameOf(uploadNames, "Upload", u) }

// ParseUpload is the reverse of String, in any letter case.
func ParseUpload(name string) (Upload, error) {
	return parseName[Upload](uploadNames, "upload path", name)
}

func nameOf[T ~uint8](names []string, kind string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprintf("%s(%d)", kind, uint8(v))
}

func parseName[T ~uint8](names []string, what, name string) (T, error) {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("%w: unknown %s %q; use one of %s", ErrInvalid, what, name, strings.Join(names, ", "))
	}
	return T(i), nil
}

// uploadsOf lists the paths that a context offers, with UploadAuto's first.
func uploadsOf(c *gl.Caps) []Upload {
	always := []Upload{UploadMap, UploadOrphan, UploadSubData, UploadDirect}
	switch {
	case c.BufferStorage == 0:
		return always
	case c.Sharing:
		return append([]Upload{UploadPersistent, UploadShared}, always...)
	}
	return append([]Upload{UploadPersistent}, always...)
}

// chooseUpload returns the path for a wish, and why.
func chooseUpload(offered []Upload, wish Upload) (path Upload, reason string, err error) {
	best := offered[0]
	switch {
	case wish == UploadAuto && best == UploadPersistent:
		return best, "the context has buffer storage", nil
	case wish == UploadAuto:
		return best, "the context has no buffer storage", nil
	case slices.Contains(offered, wish):
		return wish, "it was asked for", nil
	case wish == UploadPersistent:
		return 0, "", fmt.Errorf("%w: persistent uploads need EXT_buffer_storage or OpenGL 4.4; use map", ErrUnsupported)
	case wish == UploadShared:
		return 0, "", fmt.Errorf("%w: shared uploads need buffer storage, and a context from EGL that offers ones with no surface or config; use %v", ErrUnsupported, best)
	}
	return 0, "", fmt.Errorf("%w: the upload path %v is not one of GL's; interop.Bridge.NewStream makes cuda streams", ErrInvalid, wish)
}
