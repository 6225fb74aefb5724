// Pageable vectors of constants go through a pinned slot for each stream.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int block = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);

  std::vector<float> a(n), b(n), c(n);
  float *pinned[4], *device[4];  // each slot holds a segment of a, of b and of c
  for (float*& slot : pinned) cudaMallocHost(&slot, 3 * segment * sizeof(float));
  for (float*& slot : device) cudaMalloc(&slot, 3 * segment * sizeof(float));
  for (int i = 0; i < n; ++i) {
    a[i] = 1;
    b[i] = 2;
  }
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  const int segments = (n + segment - 1) / segment;
  const auto count_of = [&](int turn) { return std::min(segment, n - turn * segment); };
  for (int turn = 0; turn < segments + 4; ++turn) {
    float* slot = pinned[turn % 4];
    float* twin = device[turn % 4];
    cudaStream_t stream = streams[turn % 4];
    if (const int done = turn - 4; done >= 0) {
      cudaStreamSynchronize(stream);
      std::copy_n(slot + 2 * segment, count_of(done), &c[done * segment]);
    }
    if (turn >= segments) continue;
    const int count = count_of(turn);
    const size_t size = count * sizeof(float);
    std::copy_n(&a[turn * segment], count, slot);
    std::copy_n(&b[turn * segment], count, slot + segment);
    cudaMemcpyAsync(twin, slot, size, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(twin + segment, slot + segment, size, cudaMemcpyHostToDevice, stream);
    add<<<(count + block - 1) / block, block, 0, stream>>>(twin, twin + segment, twin + 2 * segment,
                                                           count);
    cudaMemcpyAsync(slot + 2 * segment, twin + 2 * segment, size, cudaMemcpyDeviceToHost, stream);
  }

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != a[i] + b[i];
  std::printf("%d of %d sums are wrong\n", wrong, n);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* array : device) cudaFree(array);
  for (float* array : pinned) cudaFreeHost(array);
}
