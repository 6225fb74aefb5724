// It leaves out the short segment at the end.
// expect-anywhere: wrong-result
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;

__global__ void roots(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sqrtf(x[i]);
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
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s N SEGMENT\n", argv[0]);
    return 2;
  }
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);

  float *x, *y;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  for (int i = 0; i < n; ++i) {
    x[i] = (i % 1000) * (i % 1000);
    y[i] = -1;
  }
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  for (int first = 0, turn = 0; first + segment <= n; first += segment, ++turn) {
    const int count = segment;
    cudaStream_t stream = streams[turn % 4];
    prefetch(x + first, count, 0, stream);
    prefetch(y + first, count, 0, stream);
    roots<<<(count + block - 1) / block, block, 0, stream>>>(x + first, y + first, count);
    prefetch(y + first, count, cudaCpuDeviceId, stream);
  }
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += std::fabs(y[i] - i % 1000) > 0.01f;
  std::printf("%d of %d roots are wrong, in segments of %d\n", wrong, n, segment);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(x);
  cudaFree(y);
  return wrong != 0;
}
