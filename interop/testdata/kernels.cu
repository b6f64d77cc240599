// Kernels for the tests of package interop.

// Bilinear enlargement of one row by the texture unit.
extern "C" __global__ void enlarge(cudaTextureObject_t in, cudaSurfaceObject_t out, float scale, int n) {
	int x = threadIdx.x;
	if (x < n) surf2Dwrite((unsigned char)(255 * tex2D<float>(in, (x + 0.5f) * scale, 0.5f) + 0.5f), out, x, 0);
}

extern "C" __global__ void increment(unsigned char *data, int n) {
	if (threadIdx.x < n) data[threadIdx.x]++;
}

// Each of these reads one texel that is not in the first layer, face or level.
extern "C" __global__ void read_3d(cudaTextureObject_t t, unsigned char *out) { *out = tex3D<unsigned char>(t, 1, 0, 1); }
extern "C" __global__ void read_layer(cudaTextureObject_t t, unsigned char *out) { *out = tex2DLayered<unsigned char>(t, 1, 0, 1); }
extern "C" __global__ void read_cube(cudaTextureObject_t t, unsigned char *out) { *out = texCubemap<unsigned char>(t, 0, -1, 0); }
extern "C" __global__ void read_level(cudaTextureObject_t t, unsigned char *out) { *out = tex2DLod<unsigned char>(t, 0.5f, 0.5f, 1); }

extern "C" __global__ void write_2d(cudaSurfaceObject_t s, int value) { surf2Dwrite((unsigned char)value, s, 0, 0); }
extern "C" __global__ void write_3d(cudaSurfaceObject_t s, int value) { surf3Dwrite((unsigned char)value, s, 1, 0, 1); }
extern "C" __global__ void write_layer(cudaSurfaceObject_t s, int value) { surf2DLayeredwrite((unsigned char)value, s, 1, 0, 1); }
extern "C" __global__ void write_face(cudaSurfaceObject_t s, int value) { surfCubemapwrite((unsigned char)value, s, 1, 0, 3); }

// A stand-in for a network: it takes a while, and finds the brightest of n values.
extern "C" __global__ void detect(const float *tensor, int n, int milliseconds, int *found) {
	unsigned long long start, now;
	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
	do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
	while (now - start < milliseconds * 1000000ull);
	*found = 0;
	for (int i = 0; i < n; i++)
		if (tensor[i] > tensor[*found]) *found = i;
}

// A wild write would spoil the GPU for other programs; see docs/interop.md.
extern "C" __global__ void fault() { __trap(); }
