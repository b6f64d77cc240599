// A block decodes the pixels that its results need, scales them across in
// place, and then down. planResize in resize.go sizes the tile to these limits.
#include "bytes.cuh"
#include "taps.cuh"
#include "tile.cuh"

constexpr int HELD = 2304;    // pixels, with an odd number to a row, which puts rows in different banks
constexpr int MOST_TAPS = 32; // along one axis
constexpr int TURNS = 5;      // a thread's results of the pass across

struct axis_plan {
	int results;       // of a block: at most WARP
	int taps, span;    // the pixels that one result weighs, and that a block's do
	float ratio, lead; // result i weighs nothing before pixel floor(i * ratio + lead)
};

struct plan {
	int scaler;
	axis_plan across, down;
};

struct weights {
	float of[MOST_TAPS][WARP];
	int first[WARP]; // tap, from the tile's edge
};

// A warp works out one axis, with a lane for each result.
TS_INLINE void weigh_axis(weights &w, const axis_plan &a, int scaler, int block, int edge, int from, int to) {
	int lane = threadIdx.x;
	scaling s(scaler, from, to);
	taps t = taps_for(block * a.results + min(lane, a.results - 1), from, to, s.reach);
	int first = ts_clamp(t.first - edge, 0, a.span - a.taps);
	float total = 0;
#pragma unroll 1
	for (int i = 0; i < a.taps; i++) {
		int at = edge + first + i;
		total += w.of[i][lane] = at >= t.first && at <= t.last ? s.weight(fabsf((at - t.cell) - t.centre)) : 0;
	}
	float scale = ts_reciprocal(total);
#pragma unroll 1
	for (int i = 0; i < a.taps; i++) w.of[i][lane] *= scale;
	w.first[lane] = first;
}

// weigh returns one result, from a line of pixels that lie stride apart.
TS_INLINE float4 weigh(const weights &w, int result, int taps, const float4 (&held)[HELD], int line, int stride) {
	line += w.first[result] * stride;
	float4 sum = ts_scale(held[line], w.of[0][result]);
#pragma unroll
	for (int i = 1; i < 4; i++) // the usual ones, with no loop
		if (i < taps) sum = ts_add(sum, held[line + i * stride], w.of[i][result]);
#pragma unroll 1
	for (int i = 4; i < taps; i++) sum = ts_add(sum, held[line + i * stride], w.of[i][result]);
	return sum;
}

// Halving needs no pixel twice, and so no tile: a patch makes two results.
TS_INLINE void halve(const ts_picture &in, const ts_canvas &out, const rect &results) {
	int2 cell = cell_of(thread_index(), results.width);
	int x = results.left + cell.x;
#pragma unroll 1
	for (int v = 2 * cell.y, pace = 2 * cell_of(THREADS, results.width).y; v < results.height; v += pace) {
		int y = results.top + v; // after an odd height the next block writes its first row again, alike
		patch c;
		read_rgb<TS_PACKED>(in, in.left + 2 * x, in.top + 2 * y, c);
		write_column<2>(out, x, y, [&](int i) {
			float4 sum = make_float4(0, 0, 0, 0);
#pragma unroll
			for (int n = 0; n < 4; n++) sum = ts_add(sum, ts_premultiply(c.at[2 * i + n / 2][n % 2]), 0.25f);
			return ts_unpremultiply(sum);
		});
	}
}

// between returns the first of a bilinear result's two pixels, and the weight of the second.
TS_INLINE float2 between(int result, int from, int to) {
	taps t = taps_for(result, from, to, 1);
	return make_float2(t.first, t.last > t.first ? t.centre + (t.cell - t.first) : 0);
}

// enlarge makes WARP x WARP bilinear results. Each lane works out a row for all.
TS_INLINE void enlarge(const ts_picture &in, const ts_canvas &out, int left, int top) {
	constexpr int ROWS = WARP / WARPS;
	float2 x = between(left + threadIdx.x, ts_size(in).x, out.width), y = between(top + threadIdx.x, ts_size(in).y, out.height);
	int row = ROWS * threadIdx.y;
	write_column<ROWS>(out, left + threadIdx.x, top + row, [&](int i) {
		return ts_unpremultiply(blend_bytes(in, x.x, __shfl_sync(~0u, y.x, row + i), x.y, __shfl_sync(~0u, y.y, row + i)));
	});
}

extern "C" __global__ void __launch_bounds__(THREADS, 5) resize(ts_picture in, ts_canvas out, plan p) {
	__shared__ float4 held[HELD];
	__shared__ weights across, down;
	int left = blockIdx.x * p.across.results, top = blockIdx.y * p.down.results, stride = p.across.span | 1;
	if (p.scaler == AREA && in.path == TS_PACKED && ts_size(in).x == 2 * out.width && ts_size(in).y == 2 * out.height)
		return halve(in, out, rect{left, top, p.across.results, p.down.results});
	if (p.scaler == BILINEAR && in.path == TS_PACKED && fmaxf(p.across.ratio, p.down.ratio) <= 1) return enlarge(in, out, left, top);
	rect tile = {(int)floorf(left * p.across.ratio + p.across.lead), (int)floorf(top * p.down.ratio + p.down.lead), p.across.span, p.down.span};
	// The last warps have the least to decode.
	if (threadIdx.y == WARPS - 1) weigh_axis(across, p.across, p.scaler, blockIdx.x, tile.left, ts_size(in).x, out.width);
	if (threadIdx.y == WARPS - 2) weigh_axis(down, p.down, p.scaler, blockIdx.y, tile.top, ts_size(in).y, out.height);
	load_tile(in, tile, make_float4(0, 0, 0, 0), [&](int u, int v, float4 c) { held[v * stride + u] = ts_premultiply(c); });
	__syncthreads();

	// Lanes go down a column, as those along a row would meet in the same banks.
	int count = p.across.results * tile.height, narrow = p.across.results | 1, place[TURNS];
	float4 sums[TURNS];
#pragma unroll
	for (int turn = 0; turn < TURNS; turn++) {
		int i = turn * THREADS + thread_index();
		if (i >= count) break;
		int2 cell = cell_of(i, tile.height);
		sums[turn] = weigh(across, cell.y, p.across.taps, held, cell.x * stride, 1), place[turn] = cell.x * narrow + cell.y;
	}
	__syncthreads();
#pragma unroll
	for (int turn = 0; turn < TURNS; turn++)
		if (turn * THREADS + thread_index() < count) held[place[turn]] = sums[turn];
	__syncthreads();

	// The number of columns is a power of two, so a thread stays in one.
	int2 cell = cell_of(thread_index(), p.across.results);
#pragma unroll 1
	for (int v = cell.y, pace = cell_of(THREADS, p.across.results).y; v < p.down.results; v += pace)
		write_column<1>(out, left + cell.x, top + v, [&](int) { return ts_unpremultiply(weigh(down, v, p.down.taps, held, cell.x, narrow)); });
}
