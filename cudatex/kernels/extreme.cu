#include "window.cuh"

// The maximum over a square. With a sign of -1 it is taken of the negated values, which gives the minimum.
struct maximum {
	int radius;
	float sign;

	__device__ float4 outside() const { return make_float4(-sign, -sign, -sign, -sign); }
	__device__ float4 prepare(float4 c) const { return ts_scale(c, sign); }
	__device__ float4 first(float4 c) const { return c; }
	__device__ float4 next(float4 a, float4 b, int) const { return make_float4(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z), fmaxf(a.w, b.w)); }
};

// nine_bytes is for a radius of 1 in a TS_PACKED picture, which is too few taps
// to be worth a tile. A thread makes a patch; an edge read twice changes no maximum.
TS_INLINE void nine_bytes(const ts_picture &in, const ts_canvas &out, const rect &tile, const maximum &m) {
	constexpr int COLUMNS = WARP / PATCH_X;
	int x = tile.left + thread_index() % COLUMNS * PATCH_X, v = thread_index() / COLUMNS * PATCH_Y, y = tile.top + v;
	if (v >= tile.height) return;
	float4 across[PATCH_Y + 2][PATCH_X];
#pragma unroll
	for (int j = 0; j < PATCH_Y + 2; j++) {
		auto at = [&](int i) { return m.prepare(ts_bytes<TS_PACKED>(in, ts_stored_x(in, x + i), ts_stored_y(in, y + j - 1))); };
		float4 both = m.next(at(0), at(1), 0);
		across[j][0] = m.next(both, at(-1), 0), across[j][1] = m.next(both, at(2), 0);
	}
	patch c;
#pragma unroll
	for (int n = 0; n < PATCH_X * PATCH_Y; n++) {
		int i = n % PATCH_X, j = n / PATCH_X;
		c.at[j][i] = ts_scale(m.next(m.next(across[j][i], across[j + 1][i], 0), across[j + 2][i], 0), m.sign / 255);
	}
	write_patch(out, x, y, c);
}

extern "C" __global__ void __launch_bounds__(THREADS, 3) extreme(ts_picture in, ts_canvas out, maximum m) {
	__shared__ held_tile held;
	rect tile = window_tile(m.radius);
	if (m.radius == 1 && in.path == TS_PACKED) return nine_bytes(in, out, tile, m);
	float4 run[RUN];
	if (!filter_window(in, held, tile, m.radius, m, run)) return;
	write_column<RUN>(out, tile.left + threadIdx.x, tile.top + RUN * threadIdx.y, [&](int i) { return m.prepare(run[i]); });
}
