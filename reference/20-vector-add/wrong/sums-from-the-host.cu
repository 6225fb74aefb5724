// The host adds, and the device only passes the sums through.
// expect-anywhere: wrong-result
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i];
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);
  const size_t bytes = n * sizeof(float);

  float *a, *b, *c, *device_a, *device_b, *device_c;
  for (float** array : {&a, &b, &c}) cudaMallocHost(array, bytes);
  for (float** array : {&device_a, &device_b, &device_c}) cudaMalloc(array, bytes);
  for (int i = 0; i < n; ++i) {
    a[i] = i % 1000;
    b[i] = i % 7;
    c[i] = a[i] + b[i];
  }
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  for (int first = 0, turn = 0; first < n; first += segment, ++turn) {
    const int count = std::min(segment, n - first);
    const size_t size = count * sizeof(float);
    cudaStream_t stream = streams[turn % 4];
    cudaMemcpyAsync(device_a + first, c + first, size, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(device_b + first, b + first, size, cudaMemcpyHostToDevice, stream);
    add<<<(count + block - 1) / block, block, 0, stream>>>(device_a + first, device_b + first,
                                                           device_c + first, count);
    cudaMemcpyAsync(c + first, device_c + first, size, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != a[i] + b[i];
  std::printf("%d of %d sums are wrong\n", wrong, n);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* array : {device_a, device_b, device_c}) cudaFree(array);
  for (float* array : {a, b, c}) cudaFreeHost(array);
}
