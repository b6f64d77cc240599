package gles

import (
	"fmt"
	"math/bits"

	gl "github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/internal/share"
)

// storage is the GL objects behind a texture, a volume or a buffer.
type storage struct {
	share.Storage
	framebuffer uint32 // made when first drawn into or read
	foreign     bool   // the host owns the names
	private     bool   // its memory is ours, not imported
	holds       int
}

// texelFormat is how a plane is described to GL.
type texelFormat struct{ internal, format, kind uint32 }

// Samples wider than a byte are integers to GL, which every context has, where
// normalized 16-bit textures would need EXT_texture_norm16.
var texelFormats = [...][5]texelFormat{
	frame.Uint8:   {1: {gl.R8, gl.RED, gl.UNSIGNED_BYTE}, 2: {gl.RG8, gl.RG, gl.UNSIGNED_BYTE}, 4: {gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE}},
	frame.Uint16:  {1: {gl.R16UI, gl.RED_INTEGER, gl.UNSIGNED_SHORT}, 2: {gl.RG16UI, gl.RG_INTEGER, gl.UNSIGNED_SHORT}, 4: {gl.RGBA16UI, gl.RGBA_INTEGER, gl.UNSIGNED_SHORT}},
	frame.Uint32:  {1: {gl.R32UI, gl.RED_INTEGER, gl.UNSIGNED_INT}, 2: {gl.RG32UI, gl.RG_INTEGER, gl.UNSIGNED_INT}, 4: {gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT}},
	frame.Float16: {1: {gl.R16F, gl.RED, gl.HALF_FLOAT}, 2: {gl.RG16F, gl.RG, gl.HALF_FLOAT}, 4: {gl.RGBA16F, gl.RGBA, gl.HALF_FLOAT}},
	frame.Float32: {1: {gl.R32F, gl.RED, gl.FLOAT}, 2: {gl.RG32F, gl.RG, gl.FLOAT}, 4: {gl.RGBA32F, gl.RGBA, gl.FLOAT}},
}

func texelFormatOf(format frame.Format, plane int) texelFormat {
	info := format.Info()
	return texelFormats[info.Sample][info.Planes[plane].Channels]
}

// checkDesc gives an error unless this GPU can hold a picture. It makes no GL call.
func (d *Device) checkDesc(desc frame.Desc) error {
	if err := desc.Validate(); err != nil {
		return err
	}
	if w, h, _ := share.Texels(desc, 0); max(w, h) > d.caps.MaxTextureSize {
		return fmt.Errorf("%w: %v needs a texture of %dx%d, and this GPU's limit is %d a side",
			frame.ErrTooLarge, desc, w, h, d.caps.MaxTextureSize)
	}
	return nil
}

// newTextureName makes a texture, leaves it bound, and gives it the best filter
// that its samples allow, for the host's shaders.
func (d *Device) newTextureName(target uint32, sample frame.Sample, mipmaps bool) uint32 {
	name := d.generate(gl.GenTextures)
	d.state.editTexture(target, name)
	filter := int32(gl.NEAREST)
	if sample == frame.Uint8 || sample == frame.Float16 || sample == frame.Float32 && d.caps.floatLinear {
		filter = gl.LINEAR
	}
	gl.TexParameteri(target, gl.TEXTURE_MAG_FILTER, filter)
	if mipmaps {
		filter = gl.LINEAR_MIPMAP_LINEAR
	}
	gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, filter)
	for _, axis := range [...]uint32{gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R} {
		gl.TexParameteri(target, axis, gl.CLAMP_TO_EDGE)
	}
	return name
}

// newPlanes makes immutable textures for a picture. Their contents are undefined.
func (d *Device) newPlanes(shape share.Shape, mipmaps bool) (*storage, error) {
	desc, info := shape.Desc(), shape.Format.Info()
	if err := d.checkDesc(desc); err != nil {
		return nil, err
	}
	st := &storage{Storage: share.Storage{Shape: shape, Target: share.Planes}, private: true}
	for p := range info.NumPlanes {
		w, h, _ := share.Texels(desc, p)
		levels := 1
		if mipmaps {
			levels = bits.Len(uint(max(w, h)))
		}
		st.Names[p] = d.newTextureName(gl.TEXTURE_2D, info.Sample, mipmaps)
		gl.TexStorage2D(gl.TEXTURE_2D, int32(levels), texelFormatOf(shape.Format, p).internal, int32(w), int32(h))
	}
	return d.allocated(st)
}

// newBlackPlanes is newPlanes with every pixel black, and transparent if it can be.
func (d *Device) newBlackPlanes(shape share.Shape) (*storage, error) {
	st, err := d.newPlanes(shape, false)
	if err != nil {
		return nil, err
	}
	if err := d.blacken(&st.Storage); err != nil {
		d.deleteStorage(st)
		return nil, err
	}
	return st, nil
}

// allocated returns st, or deletes it if GL failed to make it.
func (d *Device) allocated(st *storage) (*storage, error) {
	if err := d.glError(); err != nil {
		d.deleteStorage(st)
		return nil, err
	}
	return st, nil
}

// resize makes *st a picture of the given shape, with undefined contents if it was not one.
func (d *Device) resize(st **storage, shape share.Shape, mipmaps bool) (err error) {
	if *st == nil || (*st).Shape != shape {
		d.deleteStorage(*st)
		*st, err = d.newPlanes(shape, mipmaps)
	}
	return err
}

func (d *Device) deleteStorage(st *storage) {
	if st == nil {
		return
	}
	st.detach()
	d.delete(gl.DeleteFramebuffers, knobFramebuffer, &st.framebuffer)
	for i := range st.Names {
		switch {
		case st.foreign:
		case st.Target == share.Buffer:
			d.delete(gl.DeleteBuffers, knobBuffer, &st.Names[i])
		default:
			d.delete(gl.DeleteTextures, knobTexture, &st.Names[i])
		}
	}
}

// detach takes st back from CUDA, once the kernels have finished with it.
func (st *storage) detach() {
	if st.Guest != nil {
		st.Guest.Detach()
		st.Guest = nil
	}
}

// bindAsFramebuffer binds a framebuffer whose colour is st's first plane.
func (d *Device) bindAsFramebuffer(target uint32, st *storage) error {
	if st.framebuffer != 0 {
		d.state.bindFramebuffer(target, st.framebuffer)
		return nil
	}
	st.framebuffer = d.generate(gl.GenFramebuffers)
	d.state.bindFramebuffer(target, st.framebuffer)
	gl.FramebufferTexture2D(target, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, st.Names[0], 0)
	complete := gl.CheckFramebufferStatus(target) == gl.FRAMEBUFFER_COMPLETE
	err := d.glError()
	if err == nil && !complete {
		err = fmt.Errorf("%w: it cannot draw into a texture of %v", ErrUnsupported, st.Format)
	}
	if err != nil {
		d.delete(gl.DeleteFramebuffers, knobFramebuffer, &st.framebuffer)
	}
	return err
}

// owned is what textures, volumes and buffers have in common.
type owned struct {
	dev   *Device
	store *storage // nil once closed
}

// lendable returns the storage if it is open, d's, and not lent to CUDA.
func (o *owned) lendable(d *Device, what string) (*storage, error) {
	switch {
	case o.dev == nil:
		return nil, fmt.Errorf("%w: the %s was not made by a device", ErrInvalid, what)
	case o.dev != d:
		return nil, fmt.Errorf("the %s: %w", what, ErrWrongDevice)
	case o.store == nil:
		return nil, fmt.Errorf("the %s is %w", what, ErrClosed)
	case o.store.Lent:
		return nil, fmt.Errorf("the %s is %w", what, ErrMapped)
	}
	return o.store, nil
}

// usable is lendable, and also brings GL's copy up to date.
func (o *owned) usable(d *Device, what string) (*storage, error) {
	st, err := o.lendable(d, what)
	if err == nil && st.Guest != nil {
		err = st.Guest.Sync()
	}
	return st, err
}

// name returns the GL name of one of the storage's objects.
func (o *owned) name(op, what string, index int) (name uint32, err error) {
	err = o.dev.do(op, func() error {
		st, err := o.usable(o.dev, what)
		if err != nil {
			return err
		}
		if index < 0 || index >= len(st.Names) || st.Names[index] == 0 {
			return fmt.Errorf("%w: %v has no plane %d", ErrInvalid, st.Format, index)
		}
		name = st.Names[index]
		return nil
	})
	return name, err
}

func (o *owned) drop() {
	o.dev.deleteStorage(o.store)
	o.store = nil
}
