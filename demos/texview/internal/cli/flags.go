package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/texstream/texstream/demos/texview/internal/chain"
	"github.com/texstream/texstream/demos/texview/internal/filter"
	"github.com/texstream/texstream/demos/texview/internal/gpu"
	"github.com/texstream/texstream/demos/texview/internal/screen"
	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
	"github.com/texstream/texstream/gles/kms"
	"github.com/texstream/texstream/internal/parse"
	"github.com/texstream/texstream/player"
	"github.com/texstream/texstream/source"
)

type parser struct {
	Config
	all    *pflag.FlagSet
	groups []*pflag.FlagSet // named for --help

	rotation, flip frame.Orientation
	valueMap       chain.Map
}

func newParser() *parser {
	p := &parser{all: pflag.NewFlagSet("texview", pflag.ContinueOnError)}
	p.all.SetOutput(io.Discard)
	p.all.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ToLower(name))
	})
	p.group("Input", p.inputFlags)
	p.group("Cameras and networks", p.liveFlags)
	p.group("Colour", p.colourFlags)
	p.group("Geometry", p.geometryFlags)
	p.group("Processing, in the order given", p.processingFlags)
	p.group("Showing", p.showingFlags)
	p.group("Looking closer", p.lookingFlags)
	p.group("Writing", p.writingFlags)
	p.group("Serving", p.servingFlags)
	p.group("Other", p.otherFlags)
	return p
}

func (p *parser) group(name string, define func(*pflag.FlagSet)) {
	f := pflag.NewFlagSet(name, pflag.ContinueOnError)
	f.SortFlags = false
	define(f)
	p.groups = append(p.groups, f)
	p.all.AddFlagSet(f)
}

func (p *parser) inputFlags(f *pflag.FlagSet) {
	f.Func("frames", "stop after `N` frames", into(&p.Frames, parseCount))
	f.BoolVar(&p.Source.Loop, "loop", false, "start again at the end")
	f.Func("start", "begin at `TIME`, such as 90, 1:30 or 1m30s", into(&p.Source.Start, parseTime))
	f.Func("track", "read video track `N`, counted from 0", into(&p.Source.Track, parseIndex))
	f.Func("hwdec", "`WHEN` the GPU decodes: auto (default), on, off", into(&p.Hardware, choice[player.Hardware]("auto", "on", "off")))
	f.Func("deinterlace", "`WHEN` to deinterlace: auto (default), on, off", into(&p.Chain.Deinterlace, choice[chain.Deinterlace]("auto", "on", "off")))
	f.Func("raw", "raw frames are `FORMAT:WxH[:STRIDE[:ROWS]]`", into(&p.Source.Raw, func(text string) (source.Raw, error) {
		raw, err := source.ParseRaw(text)
		raw.Offset = p.Source.Raw.Offset
		return raw, err
	}))
	f.Func("raw-offset", "raw frames start after a header of `BYTES`", into(&p.Source.Raw.Offset, func(text string) (int, error) {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 62)
		if err != nil {
			return 0, errors.New("that is not a number of bytes")
		}
		return int(n), nil
	}))
	f.Func("rate", "raw frames, folders and patterns run at `FPS`", into(&p.Source.Rate, parseRate))
}

func (p *parser) liveFlags(f *pflag.FlagSet) {
	n := &p.Source.Network
	f.Func("camera", "capture as `FORMAT:WxH@FPS`; any part may be left out", into(&p.Source.Camera, source.ParseCameraMode))
	f.Func("control", "set a camera's `NAME=VALUE`, as --info lists them; may be repeated", func(setting string) error {
		p.Source.Controls += setting + ","
		return nil
	})
	f.Func("transport", "RTSP goes by `NAME`: tcp (default), udp, udp_multicast, http", into(&n.Transport, word("tcp", "udp", "udp_multicast", "http")))
	f.BoolVar(&n.LowDelay, "low-delay", false, "do not buffer network inputs")
	f.Func("decoder", "decode with FFmpeg's `NAME`, such as h264_cuvid", into(&p.Source.Decoder, nonEmpty))
	f.Func("timeout", "an input has stalled after `SECONDS` (default 10; 0 is never)", into(&n.Timeout, parseTimeout))
	f.BoolVar(&p.Source.Live, "live", false, "pipes and URLs are live: show at once, and wait for them if they are down")
	f.BoolVar(&p.Source.Reconnect, "reconnect", false, "open lost live inputs again (default, except with --output)")
}

func (p *parser) colourFlags(f *pflag.FlagSet) {
	c, m := &p.Source.Color, &p.valueMap
	f.Func("matrix", "override the input's tag with `NAME`: bt601, bt709, bt2020, ycgco", into(&c.Matrix, frame.ParseMatrix))
	f.Func("range", "likewise, `NAME`: limited, full", into(&c.Range, frame.ParseRange))
	f.Func("chroma", "likewise, `NAME`: left, center, topleft", into(&c.Chroma, frame.ParseChroma))
	f.Func("transfer", "likewise, `NAME`: srgb, pq, hlg, linear", into(&c.Transfer, frame.ParseTransfer))
	f.Func("primaries", "likewise, `NAME`: bt709, bt2020, p3", into(&c.Primaries, frame.ParsePrimaries))
	f.Func("colormap", "show grey, depth or floats through `NAME`: gray, viridis, inferno, turbo", into(&m.Colors, gles.ParseColormap))
	f.Func("values", "the stored values `MIN:MAX` are the ends of the colour map; or auto", p.setValues)
	f.Func("channel", "map the stored component `C`: y, u, v, r, g, b, a", into(&m.Channel, word("y", "u", "v", "r", "g", "b", "a")))
}

func (p *parser) geometryFlags(f *pflag.FlagSet) {
	f.Func("crop", "take only the part `WxH+X+Y` of each picture", into(&p.Source.Crop, parseCrop))
	f.Func("size", "make the window or the file `WxH`", into(&p.Look.Size, parseSize))
	f.Func("fit", "`HOW` a picture takes up another shape: inside, fill, stretch", into(&p.Look.Fit, choice[gles.Fit]("inside", "fill", "stretch")))
	f.Func("scaler", "scale by `NAME`: nearest, bilinear (default), bicubic, lanczos", into(&p.Look.Scaler, gles.ParseScaler))
	f.Func("rotate", "turn clockwise by `DEG`: 90, 180, 270", into(&p.rotation, parseRotation))
	f.Func("flip", "then mirror along `AXIS`: h, v", func(text string) error {
		i, err := choice[int]("h", "v")(text)
		p.flip = p.flip.Then([]frame.Orientation{frame.FlipH, frame.FlipV}[i])
		return err
	})
}

func (p *parser) processingFlags(f *pflag.FlagSet) {
	step := func(parse func(string, *chain.Step) error) func(string) error {
		return func(text string) error {
			p.Chain.Steps = append(p.Chain.Steps, chain.Step{})
			return parse(text, &p.Chain.Steps[len(p.Chain.Steps)-1])
		}
	}
	f.Func("filter", "run `NAME[=ARGS]`; see Filters", step(func(text string, s *chain.Step) (err error) {
		if s.Filter, err = filter.Parse(text); err != nil && !errors.Is(err, filter.ErrUsage) {
			return fileError{err}
		}
		return err
	}))
	f.Func("kernel", "run the CUDA kernel in `FILE.cu`, and reload it when it is saved", step(func(text string, s *chain.Step) error {
		return into(&s.Kernel, nonEmpty)(text)
	}))
	f.Func("shader", "the same for the GLSL in `FILE.glsl`", step(func(text string, s *chain.Step) error {
		return into(&s.Shader, nonEmpty)(text)
	}))
	f.Func("uniform", "give the shaders' uniform a value, as `NAME=V[,V...]`", p.Chain.Uniforms.Set)
	f.Func("cuda", "`WHEN` filters run on CUDA: auto (default), on, off", into(&p.GPU.CUDA, choice[gpu.Mode]("auto", "on", "off")))
	f.Func("upload", "force a `PATH`: persistent, shared, map, orphan, subdata, direct, cuda", into(&p.GPU.Upload, gles.ParseUpload))
}

func (p *parser) showingFlags(f *pflag.FlagSet) {
	f.Func("display", "`WHERE` to show: auto (default), window, kms, none", into(&p.Screen.Kind, choice[screen.Kind](screen.Kinds...)))
	f.BoolVar(&p.Screen.Window.Fullscreen, "fullscreen", false, "cover the monitor")
	f.Func("connector", "the KMS screen's `NAME`, such as HDMI-A-1", into(&p.Screen.KMS.Connector, nonEmpty))
	f.Func("mode", "the KMS screen's `WxH@HZ`", into(&p.Screen.KMS.Mode, kms.ParseMode))
	f.BoolVar(&p.Fast, "fast", false, "show every frame, as fast as possible")
	f.BoolVar(&p.Paused, "pause", false, "start paused")
	f.BoolVar(&p.KeepOpen, "keep-open", false, "stay on the last frame")
	f.BoolVar(&p.Overlay, "overlay", false, "start with the statistics shown")
	f.BoolVar(&p.Wipe, "wipe", false, "start with the left half unprocessed")
}

func (p *parser) writingFlags(f *pflag.FlagSet) {
	f.FuncP("output", "o", "write every frame to `FILE`, and show nothing", into(&p.Output, nonEmpty))
	f.Func("record", "write what is shown to `FILE`, dropping frames if need be", into(&p.Record, nonEmpty))
	f.Func("encoder-args", "FFmpeg's output `OPTIONS`, as in \"-c:v libx265 -crf 20\"", func(text string) error {
		words, err := splitWords(text)
		p.Sink.EncoderArgs = append(p.Sink.EncoderArgs, words...)
		return err
	})
	f.Func("pix-fmt", "store FFmpeg's pixel format `NAME`, such as gray16le or yuv420p10le", into(&p.Sink.PixelFormat, nonEmpty))
	f.Func("segment", "start a new file every `TIME`; its name needs %04d", into(&p.Sink.Segment, parseSegment))
	f.Func("keep", "delete old segments beyond `LIMIT`: so many files, or a size such as 20G", into(&p.Sink.Keep, parseKeep))
	f.Func("stats", "write statistics to `FILE` at exit, as JSON", into(&p.Stats, nonEmpty))
}

func (p *parser) otherFlags(f *pflag.FlagSet) {
	f.BoolVar(&p.Info, "info", false, "say what this machine offers, and what is missing")
	f.BoolVar(&p.GPU.Debug, "debug", false, "print the GL driver's messages")
	f.BoolVar(&p.Version, "version", false, "print the version")
	f.BoolVarP(&p.Help, "help", "h", false, "print this")
}

// fileError is a flag that is written rightly, and names a file that is wrong.
type fileError struct{ error }

func (p *parser) parse(args []string) error {
	if err := p.checkDashes(args); err != nil {
		return err
	}
	err := p.all.Parse(args)
	p.Inputs = p.all.Args()
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[fileError](err); ok {
		return bad.error
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s: %w", bad.GetFlag().Name, bad.Unwrap())
	}
	if bad, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return usagef("%s", p.unknown(bad))
	}
	return usagef("%w; see --help", err)
}

// checkDashes catches -output and -overlay, which would pass for -o with a name.
func (p *parser) checkDashes(args []string) error {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch flag := p.all.Lookup(strings.TrimLeft(name, "-")); {
		case args[i] == "-o":
			i++
		case flag == nil || name[0] != '-':
		case name[1] != '-':
			return usagef("unknown flag %s; did you mean --%s?", name, flag.Name)
		case flag.NoOptDefVal == "" && !hasValue:
			i++
		}
	}
	return nil
}

func (p *parser) unknown(bad *pflag.NotExistError) string {
	name, dashes := bad.GetSpecifiedName(), "--"
	if short := bad.GetSpecifiedShortnames(); short != "" {
		name, dashes = short, "-"
	}
	if _, err := os.Stat(dashes + name); err == nil {
		return fmt.Sprintf("unknown flag %[1]s; for the file, write ./%[1]s", dashes+name)
	}
	var names []string
	p.all.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if guess, ok := parse.Nearest(name, names); ok {
		return fmt.Sprintf("unknown flag %s%s; did you mean --%s?", dashes, name, guess)
	}
	return fmt.Sprintf("unknown flag %s%s; see --help", dashes, name)
}
