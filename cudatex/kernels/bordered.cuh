// The body of the kernels that take each pixel from somewhere else.
//
// Most maps are smooth, so a block's pixels come from the box around where its
// corners come from, and it decodes that box once. A pixel that comes from
// elsewhere, or a box that is too large, is read from the picture itself.
#pragma once
#include "bytes.cuh"
#include "tile.cuh"

// A block makes SIDE x SIDE pixels, and a thread ROWS of one column. remapGrid in grid.go has the same numbers.
constexpr int SIDE = WARP, ROWS = 8, REMAP_THREADS = SIDE * SIDE / ROWS;
constexpr int HELD = 49 * 49; // enough at any angle, unless the map also shrinks

// cover returns the picture's share in a place's colour. As in OpenCV, pixel
// centres are at whole numbers. NaN is outside.
TS_INLINE float cover(const ts_picture &p, float2 at) {
	int2 size = ts_size(p);
	return __saturatef(fminf(at.x + 1, size.x - at.x)) * __saturatef(fminf(at.y + 1, size.y - at.y));
}

// bordered interpolates bilinearly in a picture that lies on opaque black.
TS_INLINE float4 bordered(const ts_picture &p, float2 at) {
	float inside = cover(p, at);
	float4 black = make_float4(0, 0, 0, 1 - inside);
	if (inside == 0) return black;
	float4 c = ts_sample(p, at.x + 0.5f, at.y + 0.5f);
	return inside == 1 ? c : ts_unpremultiply(ts_add(black, ts_premultiply(c), inside));
}

// bordered_bytes is bordered for TS_PACKED. It has no branch, so the reads of several overlap.
TS_INLINE float4 bordered_bytes(const ts_picture &p, float2 at) {
	float x = fminf(fmaxf(at.x, 0), p.right - p.left), y = fminf(fmaxf(at.y, 0), p.bottom - p.top);
	float column = floorf(x), row = floorf(y), inside = cover(p, at);
	return ts_unpremultiply(ts_add(make_float4(0, 0, 0, 1 - inside), blend_bytes(p, column, row, x - column, y - row), inside));
}

// quotient is as exact as a division, without its branch for tiny and huge numbers.
TS_INLINE float quotient(float a, float b) {
	float per = ts_reciprocal(b), guess = a * per;
	return fmaf(fmaf(-b, guess, a), per, guess);
}

// span_of takes a coordinate from each of four lanes, and returns the first
// pixel that they need and the count, of those from -1 to size.
TS_INLINE int2 span_of(float at, int size) {
	const float bulge = 0.25f; // of a curved edge beyond its corners
	float low = at, high = at;
#pragma unroll
	for (int lane = 1; lane <= 2; lane++) low = fminf(low, __shfl_xor_sync(~0u, low, lane)), high = fmaxf(high, __shfl_xor_sync(~0u, high, lane));
	int first = floorf(fminf(fmaxf(low - bulge, -1), size - 1)), last = floorf(fminf(fmaxf(high + bulge, -1), size - 1));
	return make_int2(first, last + 2 - first);
}

// remap_pixels writes each pixel x, y from the place from(x, y).
template <class From> TS_INLINE void remap_pixels(const ts_picture &in, const ts_canvas &out, From from) {
	__shared__ float4 held[HELD];
	int left = blockIdx.x * SIDE, top = blockIdx.y * SIDE, x = left + threadIdx.x, y = top + ROWS * threadIdx.y;
	if (in.path == TS_PACKED) return write_column<ROWS>(out, x, y, [&](int i) { return bordered_bytes(in, from(x, y + i)); });
	float2 corner = from(threadIdx.x & 1 ? min(left + SIDE, out.width) - 1 : left, threadIdx.x & 2 ? min(top + SIDE, out.height) - 1 : top);
	float2 at[ROWS];
#pragma unroll
	for (int i = 0; i < ROWS; i++) at[i] = from(x, y + i);

	int2 across = span_of(corner.x, ts_size(in).x), down = span_of(corner.y, ts_size(in).y);
	rect box = {across.x, down.x, across.y, down.y};
	if (box.width * box.height > HELD) box.width = box.height = 0;
	load_tile(in, box, make_float4(0, 0, 0, 1), [&](int u, int v, float4 c) { held[v * box.width + u] = ts_premultiply(c); });
	__syncthreads();

	// A pixel that is not in the box is written twice, so that the others need no branch.
	unsigned missed = 0;
	write_column<ROWS>(out, x, y, [&](int i) {
		float u = at[i].x - box.left, v = at[i].y - box.top;
		bool boxed = u >= 0 & v >= 0 & u < box.width - 1 & v < box.height - 1;
		missed |= !boxed << i;
		// Adding 2^23, rounded down, leaves the whole part in the low bits, and is faster than two conversions.
		const float shift = 8388608.0f;
		float column = __fadd_rd(u, shift), row = __fadd_rd(v, shift);
		int above = boxed ? (__float_as_uint(row) - __float_as_uint(shift)) * box.width + (__float_as_uint(column) - __float_as_uint(shift)) : 0, below = above + box.width;
		u -= column - shift, v -= row - shift;
		float4 c = ts_add(ts_scale(held[above], (1 - u) * (1 - v)), held[above + 1], u * (1 - v));
		return ts_unpremultiply(ts_add(ts_add(c, held[below], (1 - u) * v), held[below + 1], u * v));
	});
#pragma unroll 1
	for (; missed; missed >>= 1, y++)
		if (missed & 1) ts_write(out, x, y, ts_saturate(bordered(in, from(x, y))));
}
