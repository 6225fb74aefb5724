// Each thread has a default stream of its own here, but naming the legacy stream still joins them.
// nvcc: --default-stream per-thread
#include <thread>
#include <vector>

#include "../common.h"

void process(float* host, float* device, cudaStream_t kernels) {
  for (int c = 0; c < chunks; ++c) {
    float *data = device + c * n, *part = host + c * n;
    cudaMemcpyAsync(data, part, bytes, cudaMemcpyHostToDevice);
    scale<<<blocks, threads, 0, kernels>>>(data, data);  // expect: default-stream
    cudaMemcpyAsync(part, data, bytes, cudaMemcpyDeviceToHost);
  }
  cudaStreamSynchronize(nullptr);
}

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  constexpr int workers = 3;
  float *host = pinned(workers * chunks), *device = on_device(workers * chunks);
  cudaStream_t kernels = fixed ? cudaStreamPerThread : cudaStreamLegacy;

  std::vector<std::thread> pool;
  for (int w = 0; w < workers; ++w) {
    pool.emplace_back(process, host + w * chunks * n, device + w * chunks * n, kernels);
  }
  for (std::thread& worker : pool) worker.join();
}
