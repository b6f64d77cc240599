// Kernels for the tests of package cudatex.

// The order matches the constants in gpu_test.go.
enum Fetch { Tex1D, Tex2D, Tex3D, Layered1D, Layered2D, Cube, LayeredCube, Linear1D, Lod2D, Grad2D, Gather2D };

template <class T> __device__ T fetchAs(cudaTextureObject_t t, int how, float4 p) {
  switch (how) {
  case Tex1D: return tex1D<T>(t, p.x);
  case Tex2D: return tex2D<T>(t, p.x, p.y);
  case Tex3D: return tex3D<T>(t, p.x, p.y, p.z);
  case Layered1D: return tex1DLayered<T>(t, p.x, (int)p.w);
  case Layered2D: return tex2DLayered<T>(t, p.x, p.y, (int)p.w);
  case Cube: return texCubemap<T>(t, p.x, p.y, p.z);
  case LayeredCube: return texCubemapLayered<T>(t, p.x, p.y, p.z, (int)p.w);
  case Linear1D: return tex1Dfetch<T>(t, (int)p.x);
  case Lod2D: return tex2DLod<T>(t, p.x, p.y, p.w);
  case Grad2D: return tex2DGrad<T>(t, p.x, p.y, make_float2(p.z, 0), make_float2(0, p.w));
  default: return tex2Dgather<T>(t, p.x, p.y, (int)p.w);
  }
}

__device__ int threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void fetchFloat(cudaTextureObject_t t, int how, const float4 *at, float4 *out, int n) {
  int i = threadIndex();
  if (i < n) out[i] = fetchAs<float4>(t, how, at[i]);
}

extern "C" __global__ void fetchInteger(cudaTextureObject_t t, int how, const float4 *at, uint4 *out, int n) {
  int i = threadIndex();
  if (i < n) out[i] = fetchAs<uint4>(t, how, at[i]);
}

// number adds each texel's index to it. how is one of the first six fetches.
extern "C" __global__ void number(cudaSurfaceObject_t s, int how, int w, int h, int d) {
  int x = threadIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x >= w || y >= h || z >= d) return;
  unsigned i = (z * h + y) * w + x;
  x *= sizeof i;
  switch (how) {
  case Tex1D: surf1Dwrite(surf1Dread<unsigned>(s, x) + i, s, x); break;
  case Tex2D: surf2Dwrite(surf2Dread<unsigned>(s, x, y) + i, s, x, y); break;
  case Tex3D: surf3Dwrite(surf3Dread<unsigned>(s, x, y, z) + i, s, x, y, z); break;
  case Layered1D: surf1DLayeredwrite(surf1DLayeredread<unsigned>(s, x, z) + i, s, x, z); break;
  case Layered2D: surf2DLayeredwrite(surf2DLayeredread<unsigned>(s, x, y, z) + i, s, x, y, z); break;
  case Cube: surfCubemapwrite(surfCubemapread<unsigned>(s, x, y, z) + i, s, x, y, z); break;
  }
}

extern "C" __global__ void scale(float *data, int n, float by) {
  int i = threadIndex();
  if (i < n) data[i] *= by;
}

struct Mixed {
  unsigned char small;
  double wide;
  short three[3];
};

// It is not extern "C", so its name is mangled.
__global__ void echo(double *out, char a, Mixed m, short b, double c, long long d, float4 e) {
  double all[] = {(double)a, (double)m.small, m.wide, (double)m.three[2], (double)b, c, (double)d, e.w};
  for (int i = 0; i < 8; i++) out[i] = all[i];
}

__constant__ int weights[4];
__device__ int total;

extern "C" __global__ void addWeights() { atomicAdd(&total, weights[threadIdx.x]); }

// reverse needs n ints of dynamic shared memory, and one block.
extern "C" __global__ void reverse(int *data, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i];
}

extern "C" __global__ void dawdle(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}

// A wild write would spoil the GPU for other programs; see docs/interop.md.
extern "C" __global__ void fault() { __trap(); }
