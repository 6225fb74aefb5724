// Thrust frees its scratch memory at the end of each call, and cudaFree waits for the device.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "../common.h"

/// Takes scratch from one block that was allocated beforehand.
struct Scratch {
  using value_type = char;
  char* block = reinterpret_cast<char*>(on_device());

  char* allocate(std::ptrdiff_t) { return block; }
  void deallocate(char*, size_t) {}
};

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(chunks), *device = on_device(chunks);
  Scratch scratch[chunks];
  cudaStream_t streams[chunks];
  for (cudaStream_t& stream : streams) stream = new_stream();
  thrust::inclusive_scan(thrust::device, device, device + n, device);
  thrust::inclusive_scan(thrust::cuda::par(scratch[0]), device, device + n, device);

  for (int c = 0; c < chunks; ++c) {
    float* data = device + c * n;
    cudaMemcpyAsync(data, host + c * n, bytes, cudaMemcpyHostToDevice, streams[c]);
    scale<<<blocks, threads, 0, streams[c]>>>(data, data);
    if (fixed) {
      const auto policy = thrust::cuda::par_nosync(scratch[c]).on(streams[c]);
      thrust::inclusive_scan(policy, data, data + n, data);
    } else {
      const auto policy = thrust::cuda::par.on(streams[c]);
      thrust::inclusive_scan(policy, data, data + n, data);  // expect: implicit-sync
    }
    cudaMemcpyAsync(host + c * n, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  cudaDeviceSynchronize();
}
