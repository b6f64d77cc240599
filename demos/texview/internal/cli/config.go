// Package cli reads texview's command line.
package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/texstream/texstream/demos/texview/internal/chain"
	"github.com/texstream/texstream/demos/texview/internal/gpu"
	"github.com/texstream/texstream/demos/texview/internal/layout"
	"github.com/texstream/texstream/demos/texview/internal/screen"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/player"
	"github.com/texstream/texstream/sink"
	"github.com/texstream/texstream/source"
)

// Config is what the user asked for.
type Config struct {
	Help, Version, Info bool

	Inputs   []string
	Source   source.Options
	Hardware player.Hardware
	Frames   int // 0 for all

	Look   layout.Look
	Chain  chain.Options
	GPU    gpu.Options
	Screen screen.Options

	Fast, KeepOpen, Paused, Overlay, Wipe, Histogram bool

	Output, Record, Stats string
	Sink                  sink.Options
	Serve                 Serving
}

// UsageError is a mistake on the command line.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Parse reads the arguments that follow the program's name.
func Parse(args []string) (*Config, error) {
	p := newParser()
	if err := p.parse(args); err != nil {
		return nil, err
	}
	c := &p.Config
	if c.Help || c.Version || c.Info {
		return c, nil
	}
	if err := errors.Join(p.checkPairs(), p.checkServing(), p.checkValues(), p.checkLooking()); err != nil {
		return nil, err
	}
	p.settleDefaults()
	p.settleLooking()
	return c, c.checkStats()
}

// screenFlags mean nothing with --output.
var screenFlags = []string{"record", "fullscreen", "keep-open", "pause", "overlay", "wipe", "histogram", "connector", "mode"}

// fileFlags mean nothing without a file.
var fileFlags = []string{"encoder-args", "pix-fmt", "segment", "keep"}

func (p *parser) checkPairs() error {
	hasKernel := slices.ContainsFunc(p.Chain.Steps, func(s chain.Step) bool { return s.Kernel != "" })
	hasShader := slices.ContainsFunc(p.Chain.Steps, func(s chain.Step) bool { return s.Shader != "" })
	clash := slices.IndexFunc(screenFlags, p.all.Changed)
	idle := slices.IndexFunc(fileFlags, func(name string) bool {
		return p.all.Changed(name) && (name != "encoder-args" || len(p.Sink.EncoderArgs) > 0)
	})
	switch kind := p.Screen.Kind; {
	case p.Output != "" && clash >= 0:
		return usagef("--%s is for a screen, and --output uses none; leave one out", screenFlags[clash])
	case p.Output != "" && (kind == screen.Window || kind == screen.KMS):
		return usagef("--output shows nothing; to show and write at once, use --record")
	case p.Paused && (kind == screen.KMS || kind == screen.None):
		return usagef("--pause needs a window, as --display %v has no keys", kind)
	case idle >= 0 && p.Output == "" && p.Record == "":
		return usagef("--%s needs --output or --record", fileFlags[idle])
	case p.Sink.Keep != sink.Keep{} && p.Sink.Segment == 0:
		return usagef("--keep needs --segment")
	case len(p.Chain.Uniforms) > 0 && !hasShader:
		return usagef("--uniform needs --shader")
	case p.GPU.CUDA == gpu.Off && hasKernel:
		return usagef("--kernel needs CUDA, and --cuda is off")
	case p.GPU.CUDA == gpu.Off && p.GPU.Upload == gles.UploadCUDA:
		return usagef("--upload cuda needs CUDA, and --cuda is off")
	case p.Hardware != player.HardwareOn:
	case p.GPU.CUDA == gpu.Off:
		return usagef("--hwdec on needs CUDA, and --cuda is off")
	case p.Source.Decoder != "":
		return usagef("--decoder names one of FFmpeg's decoders, and --hwdec on does without them; leave one out")
	case p.GPU.Upload != gles.UploadAuto && p.GPU.Upload != gles.UploadCUDA:
		return usagef("--hwdec on uploads nothing; leave --upload out")
	}
	return nil
}

func (p *parser) checkValues() error {
	stdin := slices.Index(p.Inputs, "-")
	switch {
	case len(p.Inputs) == 0:
		return usagef("no input; name a file, or try: texview pattern:bars (see --help)")
	case stdin >= 0 && slices.Contains(p.Inputs[stdin+1:], "-"):
		return usagef("standard input can be read only once")
	}
	return nil
}

// settleDefaults sets what depends on other flags.
func (p *parser) settleDefaults() {
	p.Look.Orientation = p.rotation.Then(p.flip)
	if p.Output != "" && p.all.Changed("size") && !p.all.Changed("fit") && (len(p.Inputs) == 1 || p.Chain.Compare != chain.CompareOff) {
		p.Look.Fit = gles.FitStretch
	}
	if p.GPU.CUDA == gpu.Off {
		p.Hardware = player.HardwareOff
	}
	if !p.all.Changed("reconnect") {
		p.Source.Reconnect = p.Output == ""
	}
	if p.Screen.Kind == screen.Auto && (p.all.Changed("connector") || p.all.Changed("mode")) {
		p.Screen.Kind = screen.KMS
	}
	if p.Output != "" {
		p.Screen.Kind = screen.None
	}
	if slices.ContainsFunc([]string{"colormap", "values", "channel"}, p.all.Changed) {
		p.Chain.Map = &p.valueMap
	}
	p.Screen.Window.NoVSync = p.Fast
	// GLX works on more machines, and only EGL imports a pipeline's dma-bufs, or has shared uploads.
	p.Screen.Window.EGL = p.GPU.Upload == gles.UploadShared || slices.ContainsFunc(p.Inputs, func(name string) bool {
		name = strings.ToLower(name)
		return strings.HasPrefix(name, "gst:") && strings.Contains(name, "dmabuf")
	})
	p.Screen.Window.Debug, p.Screen.KMS.Debug = p.GPU.Debug, p.GPU.Debug
	p.GPU.Timing = p.Screen.Kind != screen.None || p.Overlay
}

// Reads returns the files that are read, and so must not be written.
func (c *Config) Reads() []string {
	names := slices.Concat(c.Inputs, c.Serve.files())
	for _, s := range c.Chain.Steps {
		if file := s.File(); file != "" {
			names = append(names, file)
		}
	}
	return names
}

// checkStats does for --stats what package sink does for the other outputs.
func (c *Config) checkStats() error {
	if c.Stats == "" {
		return nil
	}
	if written := c.Output + c.Record; written != "" && (filepath.Clean(written) == filepath.Clean(c.Stats) || sameFile(written, c.Stats)) {
		return usagef("--stats and the pictures cannot both go to %s", c.Stats)
	}
	if stat, err := os.Stat(c.Stats); err == nil && stat.IsDir() && c.Stats != "-" {
		return fmt.Errorf("--stats %s: it is a folder", c.Stats)
	}
	switch err := sink.CheckFile(c.Stats, c.Reads()); {
	case errors.Is(err, sink.ErrIsInput):
		return usagef("--stats %w", err)
	case err != nil:
		return fmt.Errorf("--stats %w", err)
	case c.Stats == "-":
		return nil
	}
	// Permissions do not tell of every folder that takes no new files.
	f, err := os.OpenFile(c.Stats, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case err == nil:
		return errors.Join(f.Close(), os.Remove(c.Stats))
	case errors.Is(err, fs.ErrExist):
		return nil
	}
	return fmt.Errorf("--stats %s: %w", c.Stats, errors.Unwrap(err))
}

// sameFile reports whether two names lead to one regular file.
func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && x.Mode().IsRegular() && os.SameFile(x, y)
}
