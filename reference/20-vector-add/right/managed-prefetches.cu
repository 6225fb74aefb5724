// Managed memory, with prefetches in place of the copies.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// Queues the move of `count` floats to a device, or to the host for cudaCpuDeviceId. CUDA 13
// changed the arguments of cudaMemPrefetchAsync.
cudaError_t prefetch(const float* data, int count, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const auto type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  return cudaMemPrefetchAsync(data, count * sizeof(float), {type, device}, 0, stream);
#else
  return cudaMemPrefetchAsync(data, count * sizeof(float), device, stream);
#endif
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);

  float *a, *b, *c;
  for (float** array : {&a, &b, &c}) cudaMallocManaged(array, n * sizeof(float));
  for (int i = 0; i < n; ++i) {
    a[i] = i % 1000;
    b[i] = i % 7;
  }
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  for (int first = 0, turn = 0; first < n; first += segment, ++turn) {
    const int count = std::min(segment, n - first);
    cudaStream_t stream = streams[turn % 4];
    for (const float* array : {a, b, c}) prefetch(array + first, count, 0, stream);
    add<<<(count + block - 1) / block, block, 0, stream>>>(a + first, b + first, c + first, count);
    prefetch(c + first, count, cudaCpuDeviceId, stream);
  }
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != i % 1000 + i % 7;
  std::printf("%d of %d sums are wrong\n", wrong, n);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* array : {a, b, c}) cudaFree(array);
}
