// A TS_PACKED picture needs no decoding, so a kernel of few taps is faster when
// it reads them all from the texture than when it holds a tile.
#pragma once
#include "texstream.cuh"

// blend_bytes returns the premultiplied colour that lies u and v of the way from
// the visible pixel x, y to the next. Where there is none, that must be 0.
TS_INLINE float4 blend_bytes(const ts_picture &p, float x, float y, float u, float v) {
	float4 sum = make_float4(0, 0, 0, 0);
#pragma unroll
	for (int i = 0; i < 4; i++) {
		uint4 t = tex2D<uint4>(p.component[0].texture, x + p.left + (i & 1), y + p.top + (i >> 1));
		sum = ts_add(sum, make_float4(t.x, t.y, t.z, 255), (p.components == 4 ? t.w : 255) * (i & 1 ? u : 1 - u) * (i & 2 ? v : 1 - v));
	}
	sum = ts_scale(sum, 1.0f / (255 * 255));
	return p.component[0].channel != 0 ? make_float4(sum.z, sum.y, sum.x, sum.w) : sum;
}
