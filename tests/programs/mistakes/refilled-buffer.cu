// A pinned buffer is refilled before the copy that reads it has run.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *staging = pinned(), *device = on_device(chunks);
  cudaStream_t stream = new_stream();
  cudaEvent_t copied = new_event();

  for (int c = 0; c < chunks; ++c) {
    float* data = device + c * n;
    if (fixed && c > 0) cudaEventSynchronize(copied);
    std::fill_n(staging, n, 2.0f + c);
    cudaMemcpyAsync(data, staging, bytes, cudaMemcpyHostToDevice, stream);  // expect: error race
    cudaEventRecord(copied, stream);
    scale<<<blocks, threads, 0, stream>>>(data, data);
  }
  cudaDeviceSynchronize();
}
