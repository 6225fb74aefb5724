// Both vectors share one allocation, the sums replace the first, and the work is a graph.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = std::atoi(argv[1]);
  const int segment = std::atoi(argv[2]);
  const size_t bytes = n * sizeof(float);

  float *a, *device_a;
  cudaMallocHost(&a, 2 * bytes);
  cudaMalloc(&device_a, 2 * bytes);
  float* b = a + n;
  float* device_b = device_a + n;
  for (int i = 0; i < n; ++i) {
    a[i] = i % 1000;
    b[i] = i % 7;
  }
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  cudaEvent_t fork;
  cudaEventCreate(&fork);
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, streams[0]);
  for (int other = 1; other < 4; ++other) cudaStreamWaitEvent(streams[other], fork);
  for (int first = 0, turn = 0; first < n; first += segment, ++turn) {
    const int count = std::min(segment, n - first);
    const size_t size = count * sizeof(float);
    cudaStream_t stream = streams[turn % 4];
    cudaMemcpyAsync(device_a + first, a + first, size, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(device_b + first, b + first, size, cudaMemcpyHostToDevice, stream);
    add<<<(count + block - 1) / block, block, 0, stream>>>(device_a + first, device_b + first,
                                                           device_a + first, count);
    cudaMemcpyAsync(a + first, device_a + first, size, cudaMemcpyDeviceToHost, stream);
  }
  for (int other = 1; other < 4; ++other) {
    cudaEventRecord(fork, streams[other]);
    cudaStreamWaitEvent(streams[0], fork);
  }
  cudaGraph_t graph;
  cudaGraphExec_t work;
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&work, graph);
  cudaGraphLaunch(work, streams[0]);
  cudaStreamSynchronize(streams[0]);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += a[i] != i % 1000 + i % 7;
  std::printf("%d of %d sums are wrong\n", wrong, n);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_a);
  cudaFreeHost(a);
}
