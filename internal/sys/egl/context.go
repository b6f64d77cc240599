package egl

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

// ContextSpec describes a context. The zero value is OpenGL ES 3.0 or later.
type ContextSpec struct {
	Desktop      bool // desktop core profile, 3.3 or later
	Major, Minor int  // the lowest version that will do
	Debug        bool
	Robust       bool    // report GPU resets, if the driver can
	Share        Context // whose objects it is to have, if not 0
}

// Newest first: asked for desktop 3.3, NVIDIA's driver gives just that.
var (
	esVersions      = [][2]int{{3, 2}, {3, 1}, {3, 0}}
	desktopVersions = [][2]int{{4, 6}, {4, 5}, {4, 4}, {4, 3}, {4, 2}, {4, 1}, {4, 0}, {3, 3}}
)

// CreateContext makes the newest context that the driver offers for a spec.
func (l *Lib) CreateContext(d Display, config Config, spec ContextSpec) (Context, error) {
	runtime.LockOSThread() // the bound API belongs to the thread
	defer runtime.UnlockOSThread()
	api, versions := uint32(OpenGLESAPI), esVersions
	if spec.Desktop {
		api, versions = OpenGLAPI, desktopVersions
	}
	if err := l.check("eglBindAPI", func() uint32 { return l.bindAPI(api) }); err != nil {
		return 0, err
	}
	err := fmt.Errorf("there is no version %d.%d", spec.Major, spec.Minor)
	for _, v := range versions {
		if v[0] < spec.Major || v[0] == spec.Major && v[1] < spec.Minor {
			break
		}
		for _, attribs := range spec.attempts(v) {
			var c Context
			if c, err = call(l, "eglCreateContext", func() Context { return l.createContext(d, config, spec.Share, list(attribs)) }); err == nil {
				return c, nil
			}
		}
	}
	return 0, err
}

// attempts returns the attribute lists to try for a version, best first.
func (s ContextSpec) attempts(version [2]int) [][]int32 {
	plain := []int32{contextMajorVersion, int32(version[0]), contextMinorVersion, int32(version[1])}
	strategy := int32(contextResetStrategyEXT)
	if s.Desktop {
		plain = append(plain, contextProfileMask, contextCoreProfileBit)
		strategy = contextResetStrategyKHR
	}
	if s.Debug {
		plain = append(plain, contextFlags, contextDebugBit)
	}
	if !s.Robust {
		return [][]int32{plain}
	}
	// Notification alone: robust buffer access would slow every shader.
	return [][]int32{append([]int32{strategy, loseContextOnReset}, plain...), plain}
}

// DestroyContext frees a context, once no thread has it current.
func (l *Lib) DestroyContext(d Display, c Context) error {
	return l.check("eglDestroyContext", func() uint32 { return l.destroyContext(d, c) })
}

// MakeCurrent binds a context to the thread, with one surface (or 0) for both
// drawing and reading. Context 0 unbinds.
func (l *Lib) MakeCurrent(d Display, s Surface, c Context) error {
	return l.check("eglMakeCurrent", func() uint32 { return l.makeCurrent(d, s, s, c) })
}

// CurrentContext returns the thread's context, or 0 if it has none, or one
// from GLX.
func (l *Lib) CurrentContext() Context {
	c, _, _ := purego.SyscallN(l.getCurrentContext)
	return Context(c)
}

// ReleaseThread unbinds the thread's context and frees EGL's state for it.
func (l *Lib) ReleaseThread() error { return l.check("eglReleaseThread", l.releaseThread) }
