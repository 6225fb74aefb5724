// overlab: vector-add
// The sums are right, but nothing overlaps. Read README.md, then the TODOs.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s N SEGMENT\n", argv[0]);
    return 2;
  }
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);
  const size_t bytes = n * sizeof(float);

  // TODO: can a copy of this memory run while the host goes on?
  float* a = static_cast<float*>(std::malloc(bytes));
  float* b = static_cast<float*>(std::malloc(bytes));
  float* c = static_cast<float*>(std::malloc(bytes));
  for (int i = 0; i < n; ++i) {
    a[i] = i % 1000;
    b[i] = i % 7;
  }
  float *device_a, *device_b, *device_c;
  cudaMalloc(&device_a, bytes);
  cudaMalloc(&device_b, bytes);
  cudaMalloc(&device_c, bytes);

  // TODO: do this for one segment after another, so that they overlap.
  cudaMemcpy(device_a, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b, bytes, cudaMemcpyHostToDevice);
  add<<<(n + block - 1) / block, block>>>(device_a, device_b, device_c, n);
  cudaMemcpy(c, device_c, bytes, cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != a[i] + b[i];
  std::printf("%d of %d sums are wrong, in segments of %d\n", wrong, n, segment);

  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_c);
  std::free(a);
  std::free(b);
  std::free(c);
  return wrong != 0;
}
