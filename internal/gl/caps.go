package gl

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-gl/gl/v3.1/gles2"

	"github.com/texstream/texstream/internal/glerr"
	"github.com/texstream/texstream/internal/sys/glcall"
)

// Caps is what a context is, and offers beyond OpenGL ES 3.0. An entry point
// that it lacks is zero.
type Caps struct {
	Vendor, Renderer, Version string
	ES, Software, Compute     bool
	Major, Minor              int
	MaxTextureSize            int

	extensions       map[string]bool
	Max3D, MaxLayers int
	floatLinear      bool
	neutral          []uint32 // capabilities that must be off for a draw
	packStores       []uint32 // pixel-store settings that must be 0 for a read
	unpackStores     []uint32 // and for an upload
	queryBuffer      bool
	Imports          ImportCaps
	Sharing          bool // it can have a Helper

	texSubImage2D, texSubImage3D, bufferSubData, readPixels glcall.Proc // they take offsets for pointers

	BufferStorage, resetStatus, queryCounter, queryResult64 glcall.Proc
	debugCallback, getPointer, polygonMode, clipControl     glcall.Proc
	enablei, disablei, blendFunci, blendEquationi           glcall.Proc
	isEnabledi, colorMaski, viewporti, scissori             glcall.Proc
}

// Names that go-gl's OpenGL ES package lacks.
const (
	glPolygonSmooth    = 0x0B41
	glColorLogicOp     = 0x0BF2
	glUnpackSwapBytes  = 0x0CF0
	glPackSwapBytes    = 0x0D00
	glAlphaToOne       = 0x809F
	ProgramPointSize   = 0x8642
	glPackInvertMesa   = 0x8758
	glPrimitiveRestart = 0x8F9D
	glQueryBuffer      = 0x9192
	glQueryBufferBound = 0x9193
	glPackReverseRows  = 0x93A4
)

var loadGL sync.Once

// load fills go-gl's table, once, because the host may be using the same one.
// go-gl insists on all of OpenGL ES 3.1; what a context lacks is never called.
func load(procAddress func(string) unsafe.Pointer) {
	loadGL.Do(func() {
		_ = gles2.InitWithProcAddrFunc(func(name string) unsafe.Pointer { // only nil makes it fail
			if p := procAddress(name); p != nil {
				return p
			}
			return glcall.Absent()
		})
	})
}

func glString(name uint32) string {
	if s := gles2.GetString(name); s != nil {
		return gles2.GoStr(s)
	}
	return ""
}

func (c *Caps) read(ctx *Context, procAddress func(string) unsafe.Pointer) error {
	c.Vendor, c.Renderer, c.Version = glString(gles2.VENDOR), glString(gles2.RENDERER), glString(gles2.VERSION)
	if c.Version == "" {
		return errNoContext
	}
	number, es := strings.CutPrefix(c.Version, "OpenGL ES ")
	c.ES = es
	if _, err := fmt.Sscanf(number, "%d.%d", &c.Major, &c.Minor); err != nil || !c.Since(30, 33) {
		return fmt.Errorf("%w: it is %s; ask for OpenGL ES 3.0 or OpenGL 3.3 core, or later", glerr.ErrUnsupported, c.Version)
	}
	c.extensions = map[string]bool{}
	for i := range ctx.integer(gles2.NUM_EXTENSIONS) {
		if s := gles2.GetStringi(gles2.EXTENSIONS, uint32(i)); s != nil {
			c.extensions[gles2.GoStr(s)] = true
		}
	}
	if !c.Since(30, 42) && !c.extensions["GL_ARB_texture_storage"] {
		return fmt.Errorf("%w: %s lacks ARB_texture_storage; update the driver, or ask for OpenGL ES 3.0", glerr.ErrUnsupported, c.Version)
	}
	c.MaxTextureSize = ctx.integer(gles2.MAX_TEXTURE_SIZE)
	c.Max3D, c.MaxLayers = ctx.integer(gles2.MAX_3D_TEXTURE_SIZE), ctx.integer(gles2.MAX_ARRAY_TEXTURE_LAYERS)
	c.Software = slices.ContainsFunc([]string{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"},
		func(name string) bool { return strings.Contains(c.Renderer, name) })
	c.Compute = !ctx.Options.NoExtensions && c.Since(31, 43)
	c.floatLinear = !c.ES || c.extensions["GL_OES_texture_float_linear"]

	c.findProcs(procAddress, ctx.Options.NoExtensions)
	c.listHostState()
	if !ctx.Options.NoExtensions {
		c.findImports(procAddress)
	}
	return nil
}

// never is a version that no context reaches.
const never = 999

// Since reports whether the context has the given version of its API, times ten.
func (c *Caps) Since(es, desktop int) bool {
	if c.ES {
		return 10*c.Major+c.Minor >= es
	}
	return 10*c.Major+c.Minor >= desktop
}

// findProcs goes by versions and extension strings, because under glvnd any
// name resolves.
func (c *Caps) findProcs(procAddress func(string) unsafe.Pointer, noExtensions bool) {
	find := func(name string, es, desktop int, extensions ...string) glcall.Proc {
		if c.Since(es, desktop) {
			return glcall.Proc(procAddress(name))
		}
		for _, extension := range extensions {
			if vendor, _, _ := strings.Cut(extension, "_"); c.extensions["GL_"+extension] {
				if !c.ES && (vendor == "ARB" || vendor == "KHR") && extension != "ARB_draw_buffers_blend" && extension != "ARB_robustness" {
					vendor = "" // these use the core names
				}
				return glcall.Proc(procAddress(name + vendor))
			}
		}
		return 0
	}
	c.texSubImage2D, c.texSubImage3D = find("glTexSubImage2D", 0, 0), find("glTexSubImage3D", 0, 0)
	c.bufferSubData, c.readPixels = find("glBufferSubData", 0, 0), find("glReadPixels", 0, 0)

	indexed := []string{"OES_draw_buffers_indexed", "EXT_draw_buffers_indexed", "ARB_draw_buffers_blend"}
	c.enablei, c.disablei = find("glEnablei", 32, 0, indexed...), find("glDisablei", 32, 0, indexed...)
	c.isEnabledi, c.colorMaski = find("glIsEnabledi", 32, 0, indexed...), find("glColorMaski", 32, 0, indexed...)
	c.blendFunci = find("glBlendFuncSeparatei", 32, 40, indexed...)
	c.blendEquationi = find("glBlendEquationSeparatei", 32, 40, indexed...)
	if arrays := []string{"ARB_viewport_array", "OES_viewport_array"}; c.enablei != 0 {
		c.viewporti, c.scissori = find("glViewportIndexedf", never, 41, arrays...), find("glScissorIndexed", never, 41, arrays...)
	}
	c.polygonMode = find("glPolygonMode", never, 0, "NV_polygon_mode")
	c.clipControl = find("glClipControl", never, 45, "ARB_clip_control", "EXT_clip_control")
	c.resetStatus = find("glGetGraphicsResetStatus", 32, 45, "KHR_robustness", "EXT_robustness", "ARB_robustness")
	c.debugCallback = find("glDebugMessageCallback", 32, 43, "KHR_debug")
	c.getPointer = find("glGetPointerv", 32, 43, "KHR_debug")
	if !noExtensions {
		c.BufferStorage = find("glBufferStorage", never, 44, "ARB_buffer_storage", "EXT_buffer_storage")
		c.queryCounter = find("glQueryCounter", never, 0, "EXT_disjoint_timer_query")
		c.queryResult64 = find("glGetQueryObjectui64v", never, 0, "EXT_disjoint_timer_query")
	}
}

// listHostState lists the settings of this context that could spoil our work.
func (c *Caps) listHostState() {
	c.neutral = []uint32{
		gles2.CULL_FACE, gles2.DEPTH_TEST, gles2.STENCIL_TEST, gles2.DITHER, gles2.RASTERIZER_DISCARD,
		gles2.SAMPLE_ALPHA_TO_COVERAGE, gles2.SAMPLE_COVERAGE,
	}
	c.unpackStores = []uint32{gles2.UNPACK_SKIP_PIXELS, gles2.UNPACK_SKIP_ROWS, gles2.UNPACK_SKIP_IMAGES, gles2.UNPACK_IMAGE_HEIGHT}
	c.packStores = []uint32{gles2.PACK_SKIP_PIXELS, gles2.PACK_SKIP_ROWS}
	add := func(list *[]uint32, present bool, names ...uint32) {
		if present {
			*list = append(*list, names...)
		}
	}
	add(&c.neutral, c.Since(31, 0), gles2.SAMPLE_MASK)
	add(&c.neutral, !c.ES, glColorLogicOp, glPolygonSmooth)
	add(&c.neutral, !c.ES, glPrimitiveRestart) // NVIDIA applies it to glDrawArrays too
	add(&c.neutral, !c.ES || c.extensions["GL_EXT_multisample_compatibility"], glAlphaToOne)
	add(&c.neutral, !c.ES || c.extensions["GL_EXT_sRGB_write_control"], gles2.FRAMEBUFFER_SRGB_EXT)
	for i := range uint32(8) {
		add(&c.neutral, !c.ES || c.extensions["GL_EXT_clip_cull_distance"], gles2.CLIP_DISTANCE0_EXT+i)
	}
	add(&c.unpackStores, !c.ES, glUnpackSwapBytes)
	add(&c.packStores, !c.ES, glPackSwapBytes)
	add(&c.packStores, c.extensions["GL_MESA_pack_invert"], glPackInvertMesa)
	add(&c.packStores, c.extensions["GL_ANGLE_pack_reverse_row_order"], glPackReverseRows)
	c.queryBuffer = c.Since(never, 44) || c.extensions["GL_ARB_query_buffer_object"]
}
