package gles

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	gl "github.com/go-gl/gl/v3.1/gles2"
	"golang.org/x/sys/unix"

	"github.com/texstream/texstream/internal/share"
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
)

var uploadNames = []string{"auto", "persistent", "map", "orphan", "subdata", "direct", "cuda"}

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

// chooseUpload returns the path for a wish, and why.
func (d *Device) chooseUpload(wish Upload) (path Upload, reason string, err error) {
	best := d.caps.Uploads[0]
	switch {
	case wish == UploadAuto && best == UploadPersistent:
		return best, "the context has buffer storage", nil
	case wish == UploadAuto:
		return best, "the context has no buffer storage", nil
	case slices.Contains(d.caps.Uploads, wish):
		return wish, "it was asked for", nil
	case wish == UploadPersistent:
		return 0, "", fmt.Errorf("%w: persistent uploads need EXT_buffer_storage or OpenGL 4.4; use map", ErrUnsupported)
	}
	return 0, "", fmt.Errorf("%w: the upload path %v is not one of GL's; interop.Bridge.NewStream makes cuda streams", ErrInvalid, wish)
}

// glPath is the five upload paths that need only GL.
type glPath struct {
	dev   *Device
	kind  Upload
	slots []glSlot
}

type glSlot struct {
	buffer uint32
	fence  fence
}

const (
	persistentFlags = gl.MAP_PERSISTENT_BIT_EXT | gl.MAP_COHERENT_BIT_EXT
	unpack          = gl.PIXEL_UNPACK_BUFFER
)

// newPinnedBuffer makes a buffer in the host's memory, leaves it bound, and maps it for good.
func (d *Device) newPinnedBuffer(target uint32, size int, access uint32) (buffer uint32, mem []byte, err error) {
	buffer = d.generate(gl.GenBuffers)
	d.state.bindBuffer(target, buffer)
	// Without CLIENT_STORAGE a driver may put it across the bus, where the CPU writes slowly.
	d.caps.bufferStorage.Call(uintptr(target), uintptr(size), 0, uintptr(access|persistentFlags|gl.CLIENT_STORAGE_BIT_EXT))
	mem, err = d.mapBuffer(target, size, access|persistentFlags)
	return buffer, mem, err
}

func (d *Device) mapBuffer(target uint32, size int, access uint32) ([]byte, error) {
	p := gl.MapBufferRange(target, 0, size, access)
	if err := d.glError(); err != nil {
		if p != nil { // an earlier call failed, and a buffer left mapped is of no use
			gl.UnmapBuffer(target)
		}
		return nil, err
	}
	if p == nil {
		return nil, fmt.Errorf("%w: a buffer of %d bytes cannot be mapped", ErrOutOfMemory, size)
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// mapped reports whether producers write into the buffers themselves.
func (p *glPath) mapped() bool { return p.kind == UploadPersistent || p.kind == UploadMap }

func (p *glPath) Prepare(s *share.Slot) (err error) {
	d, own := p.dev, &p.slots[s.Index]
	switch {
	case s.Mem != nil:
		return nil
	case p.kind == UploadPersistent:
		own.buffer, s.Mem, err = d.newPinnedBuffer(unpack, s.Size, gl.MAP_WRITE_BIT)
		return err
	case p.kind != UploadDirect && own.buffer == 0:
		own.buffer = d.generate(gl.GenBuffers)
		d.state.bindBuffer(unpack, own.buffer)
		gl.BufferData(unpack, s.Size, nil, gl.STREAM_DRAW)
	}
	if p.kind == UploadMap {
		d.state.bindBuffer(unpack, own.buffer)
		// The slot's fence has passed, so the driver need not wait for anything.
		s.Mem, err = d.mapBuffer(unpack, s.Size, gl.MAP_WRITE_BIT|gl.MAP_INVALIDATE_BUFFER_BIT)
		return err
	}
	// Outside Go's heap, frames do not set the collector's pace and are freed at once.
	s.Mem, err = unix.Mmap(-1, 0, s.Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return fmt.Errorf("allocating a slot of %d bytes: %w", s.Size, err)
	}
	return d.glError()
}

func (p *glPath) Begin(context.Context, *share.Slot, bool) error { return nil }

func (p *glPath) Send(*share.Slot, int) error { return nil }

func (p *glPath) Upload(s *share.Slot, dst, base *share.Storage) error {
	d, own := p.dev, &p.slots[s.Index]
	src, err := p.stage(s, own.buffer)
	if err == nil && base != dst {
		err = d.duplicate(dst, base)
	}
	if err != nil {
		return err
	}
	d.transfer(dst, s.Part, s.Layout, src)
	if p.kind != UploadDirect {
		own.fence = newFence()
	}
	return d.glError()
}

// stage makes what the producer wrote readable by GL, and says where it is.
func (p *glPath) stage(s *share.Slot, buffer uint32) (block, error) {
	mem := unsafe.Pointer(&s.Mem[0])
	if p.kind == UploadDirect {
		return block{address: uintptr(mem)}, nil
	}
	p.dev.state.bindBuffer(unpack, buffer)
	switch p.kind {
	case UploadMap:
		if s.Mem = nil; !gl.UnmapBuffer(unpack) {
			return block{}, ErrFrameLost
		}
	case UploadOrphan:
		gl.BufferData(unpack, s.Layout.Bytes, mem, gl.STREAM_DRAW)
	case UploadSubData:
		gl.BufferSubData(unpack, 0, s.Layout.Bytes, mem)
	}
	return block{buffer: buffer}, nil
}

func (p *glPath) Done(s *share.Slot, patience time.Duration) (bool, error) {
	own := &p.slots[s.Index]
	if own.fence == 0 || !fenced {
		own.fence.release()
		return true, nil
	}
	done, err := own.fence.done(p.dev, patience)
	if done {
		own.fence.release()
	}
	return done, err
}

func (p *glPath) Release(s *share.Slot) {
	own := &p.slots[s.Index]
	own.fence.release()
	p.dev.delete(gl.DeleteBuffers, knobBuffer, &own.buffer) // this unmaps it
	if s.Mem != nil && !p.mapped() {
		_ = unix.Munmap(s.Mem) // it fails only for memory that Mmap did not give
	}
	s.Mem = nil
}
