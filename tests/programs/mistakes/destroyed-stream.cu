// A stream is used after it was destroyed.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(), *data = on_device();
  cudaStream_t stream = new_stream();

  cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  if (!fixed) cudaStreamDestroy(stream);
  cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, stream);  // expect: error cuda-error
  cudaDeviceSynchronize();
}
