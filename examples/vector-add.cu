// Adds two vectors in segments, each on a stream of its own, so that copies and kernels overlap.
// Try it with: overlab run vector-add.cu -- 4000000
#include <algorithm>
#include <cstdio>
#include <cstdlib>

__global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  constexpr int segments = 4;
  constexpr int block = 256;
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 20;
  const int segment = (n + segments - 1) / segments;

  float *a, *b, *sum, *device_a, *device_b, *device_sum;
  for (float** buffer : {&a, &b, &sum}) cudaMallocHost(buffer, n * sizeof(float));
  for (float** buffer : {&device_a, &device_b, &device_sum}) cudaMalloc(buffer, n * sizeof(float));
  for (int i = 0; i < n; ++i) {
    a[i] = i % 1000;
    b[i] = i % 7;
  }
  cudaStream_t streams[segments];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  cudaEventRecord(start);
  for (int first = 0; first < n; first += segment) {
    const int count = std::min(segment, n - first);
    const size_t bytes = count * sizeof(float);
    const cudaStream_t stream = streams[first / segment];
    cudaMemcpyAsync(device_a + first, a + first, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(device_b + first, b + first, bytes, cudaMemcpyHostToDevice, stream);
    add<<<(count + block - 1) / block, block, 0, stream>>>(device_a + first, device_b + first,
                                                           device_sum + first, count);
    cudaMemcpyAsync(sum + first, device_sum + first, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);

  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += sum[i] != a[i] + b[i];
  std::printf("%d sums, %d of them wrong, in %.3f ms\n", n, wrong, ms);

  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* buffer : {a, b, sum}) cudaFreeHost(buffer);
  for (float* buffer : {device_a, device_b, device_sum}) cudaFree(buffer);
  return wrong == 0 ? 0 : 1;
}
