// cudaMemcpy from pageable memory may return before its data reaches the device.
#include <vector>

#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  const std::vector<float> host(n, 1.0f);
  float *input = on_device(), *output = on_device();
  cudaStream_t stream = new_stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);

  cudaMemcpy(input, host.data(), bytes, cudaMemcpyHostToDevice);
  scale<<<blocks, threads, 0, stream>>>(input, output);  // expect: warning race
  cudaDeviceSynchronize();
}
