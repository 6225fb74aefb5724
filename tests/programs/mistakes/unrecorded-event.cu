// A wait on an event that was never recorded waits for nothing.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(), *input = on_device(), *output = on_device();
  cudaStream_t copies = new_stream(), kernels = new_stream();
  cudaEvent_t uploaded = new_event();

  cudaMemcpyAsync(input, host, bytes, cudaMemcpyHostToDevice, copies);
  if (fixed) cudaEventRecord(uploaded, copies);
  cudaStreamWaitEvent(kernels, uploaded);  // expect: error empty-wait
  scale<<<blocks, threads, 0, kernels>>>(input, output);
  cudaDeviceSynchronize();
}
