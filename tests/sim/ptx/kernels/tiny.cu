// Small enough to fuzz as a fatbin.
extern "C" __global__ void tiny(int* out) { out[threadIdx.x] = 1; }
