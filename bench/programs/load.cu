// A neighbour on a shared GPU: bursts of kernels that fill it and of copies both ways, until it is
// killed. It prints a line once the first burst is done.

#include <chrono>
#include <cstdio>
#include <random>
#include <thread>

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

int main() {
  constexpr size_t bytes = 16 << 20;
  char* host = nullptr;
  char* device = nullptr;
  int processors = 0;
  cudaStream_t streams[3];
  cudaMallocHost(&host, 2 * bytes);
  cudaMalloc(&device, 2 * bytes);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  std::random_device entropy;
  for (bool first = true;; first = false) {
    for (unsigned left = 1 + entropy() % 8; left > 0; --left) {
      cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, streams[0]);
      spin<<<2 * processors, 1024, 0, streams[1]>>>(100000 + entropy() % 1000000);
      cudaMemcpyAsync(host + bytes, device + bytes, bytes, cudaMemcpyDeviceToHost, streams[2]);
    }
    cudaDeviceSynchronize();
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      std::fprintf(stderr, "the load failed: %s\n", cudaGetErrorString(error));
      return 1;
    }
    if (first) {
      std::puts("running");
      std::fflush(stdout);
    }
    // Uneven gaps disturb some rounds of a check and spare others, which a steady load would not.
    std::this_thread::sleep_for(std::chrono::microseconds(entropy() % 2000));
  }
}
