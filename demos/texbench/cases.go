package main

import (
	"strings"

	"github.com/texstream/texstream/frame"
	"github.com/texstream/texstream/gles"
)

// benchCase is one kind of work to time.
type benchCase struct {
	name, about string
	open        func(*bench) (*trial, error)
	cuda        bool
	link        string         // the case that is its ceiling
	formats     []frame.Format // nil means any
	peers       []string       // the cases that do its work with another library
	counts      []int          // the values of N in its name, if --streams does not give them
}

const (
	linkUp   = "link-up"
	linkDown = "link-down"
	wallName = "wall-N"
	placebo  = "peer-libplacebo"
)

var (
	tileSides   = []int{1, 2, 4, 6, 8, 16}
	rgbaOnly    = []frame.Format{frame.RGBA}
	rgbaAndNV12 = []frame.Format{frame.RGBA, frame.NV12}
)

var cases = []benchCase{
	{name: linkUp, about: "a pinned CUDA copy of one frame's bytes to the GPU: the ceiling", open: openLink(true), cuda: true, link: linkUp},
	{name: linkDown, about: "the same from the GPU", open: openLink(false), cuda: true, link: linkDown},
	{name: "upload-prefilled", about: "ring slot to texture; the producer's write is left out", open: openPrefilled, link: linkUp, peers: []string{"peer-libplacebo-upload"}},
	{name: "show-prefilled", about: "the same, and a draw to a texture", open: openShowPrefilled(gles.UploadAuto), link: linkUp, peers: []string{"peer-libplacebo-buffer"}},
	{name: "show-shared", about: "the same with the shared upload, which overlaps the draw", open: openShowPrefilled(gles.UploadShared), link: linkUp, peers: []string{"peer-libplacebo-buffer"}},
	{name: "render-thread", about: "the render thread's own time in Update and Draw, by the clock in both columns", open: openRenderThread},
	{name: "show-from-memory", about: "ordinary Go memory, upload, draw to a texture", open: openShow(0), link: linkUp, peers: []string{"peer-libplacebo", "peer-gstreamer"}},
	{name: "show-one-thread", about: "the same with one copying thread", open: openShow(1), link: linkUp, peers: []string{"peer-libplacebo"}},
	{name: "show-pinned", about: "the caller's own reused buffers, page-locked once; upload with no copy, draw", open: openShowPinned, cuda: true, link: linkUp, peers: []string{"peer-libplacebo-imported"}},
	{name: "job-from-memory", about: "ordinary Go memory, upload, kernel, draw", open: openJob, cuda: true, link: linkUp, peers: []string{"peer-textbook", "peer-zero-copy"}},
	{name: "job-gl-upload", about: "the same with GL's persistent upload, not CUDA's", open: openJobThroughGL, cuda: true, link: linkUp},
	{name: "job-pinned", about: "the caller's page-locked memory, upload, kernel, draw", open: openPinned, cuda: true, link: linkUp},
	{name: "job-latency", about: "one frame alone, from ordinary memory to the finished draw", open: openLatency, cuda: true, link: linkUp},
	{name: "readback", about: "texture to pinned memory, converted on the GPU for nv12", open: openReadback, link: linkDown, formats: rgbaAndNV12},
	{name: "histogram", about: "histograms and moments of each component of a texture, brought to the CPU", open: openHistogram(false)},
	{name: "histogram-flat", about: "the same for a picture of one colour", open: openHistogram(true)},
	{name: "invert", about: "filter.Invert in GLSL, from that texture to another", open: openInvert},
	{name: wallName, about: "N prefilled 1080p nv12 streams, a kernel on each, drawn as one 4K grid; times are for one stream's frame", open: openWall, cuda: true, link: linkUp},
	{name: "tile-N", about: "one draw of a 1080p nv12 picture into a texture, at 1/N of its size", open: openTile(gles.StageAuto), counts: tileSides},
	{name: "tile-fragment-N", about: "the same with StageFragment", open: openTile(gles.StageFragment), counts: tileSides},
	{name: "tile-compute-N", about: "the same with StageCompute", open: openTile(gles.StageCompute), counts: tileSides},
	{name: "window-N", about: "N such pictures drawn as a 1080p gles.Wall into a framebuffer, as in a window; times are for one", open: openWindow(false), counts: []int{64}},
	{name: "window-blit-N", about: "the same drawn one by one into a texture, and that blitted", open: openWindow(true), counts: []int{64}},
	{name: "copy-plain", about: "Go's copy of one frame, on the CPU alone", open: openCopy(true)},
	{name: "copy-frame", about: "frame.Copy of the same", open: openCopy(false)},
	{name: "peer-libplacebo", about: "show-from-memory by libplacebo on Vulkan, in the faster of its two upload modes", open: openPeer(placebo, "memory", 0), link: linkUp, formats: rgbaAndNV12},
	{name: "peer-libplacebo-imported", about: "show-pinned by libplacebo, which imports the caller's memory once", open: openPeer(placebo, "imported", 0), link: linkUp, formats: rgbaAndNV12},
	{name: "peer-libplacebo-buffer", about: "show-prefilled by libplacebo, from buffers of its own", open: openPeer(placebo, "buffer", 0), link: linkUp, formats: rgbaAndNV12},
	{name: "peer-libplacebo-upload", about: "upload-prefilled by the same", open: openPeer(placebo, "upload", 0), link: linkUp, formats: rgbaAndNV12},
	{name: "peer-gstreamer", about: "show-from-memory by GStreamer's glupload", open: openPeer("peer-gstreamer", "memory", frame.ChromaCenter), link: linkUp, formats: rgbaAndNV12},
	{name: "peer-textbook", about: "job-from-memory in our own rendering of the call order of NVIDIA's postProcessGL sample", open: openTextbook, cuda: true, link: linkUp, formats: rgbaOnly},
	{name: "peer-zero-copy", about: "job-from-memory in our own rendering of the call order of jetson-utils", open: openZeroCopy, cuda: true, link: linkUp, formats: rgbaOnly},
}

// numbered reports whether the case runs on 1080p nv12 for each of some counts,
// and not for each size and format.
func (c benchCase) numbered() bool { return strings.HasSuffix(c.name, "-N") }

// is reports whether a name on the command line means this case. The first
// word of a numbered case's name stands for all that share it.
func (c benchCase) is(name string) bool {
	name = strings.ToLower(name)
	return name == strings.ToLower(c.name) || c.numbered() && !strings.HasSuffix(name, "-n") && strings.HasPrefix(name, c.name[:strings.IndexByte(c.name, '-')])
}
