package gl

import (
	"unsafe"

	"github.com/texstream/texstream/internal/sys/egl"
	"github.com/texstream/texstream/internal/sys/glcall"
)

// ImportCaps is what a context can import.
type ImportCaps struct {
	Lib       *egl.Lib
	Display   egl.Display
	BindImage glcall.Proc // 0 if it can import nothing
	DMABuf    bool
	Modifiers bool
	External  bool // it can sample a YUV image
	// ExternalOnly is egl.Lib.ExternalOnly, if DMABuf is set.
	ExternalOnly func(format int32, modifier uint64) bool
}

func (c *Caps) findImports(procAddress func(string) unsafe.Pointer) {
	if !c.extensions["GL_OES_EGL_image"] {
		return
	}
	lib, err := egl.Load()
	if err != nil || lib.CurrentDisplay() == 0 {
		return
	}
	d := lib.CurrentDisplay()
	c.Imports = ImportCaps{
		Lib: lib, Display: d, BindImage: glcall.Proc(procAddress("glEGLImageTargetTexture2DOES")),
		DMABuf:    lib.HasExtension(d, "EGL_EXT_image_dma_buf_import"),
		Modifiers: lib.HasExtension(d, "EGL_EXT_image_dma_buf_import_modifiers"),
		External:  c.ES && c.extensions["GL_OES_EGL_image_external_essl3"],
	}
	c.Sharing = lib.HasExtension(d, "EGL_KHR_surfaceless_context") && lib.HasExtension(d, "EGL_KHR_no_config_context")
	c.Imports.ExternalOnly = func(format int32, modifier uint64) bool {
		return c.Imports.Modifiers && lib.ExternalOnly(d, format, modifier)
	}
}
