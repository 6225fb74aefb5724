// cudaMemset returns at once, and a non-blocking stream does not wait for the null stream.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *input = on_device(), *output = on_device();
  cudaStream_t stream = new_stream();

  if (fixed) {
    cudaMemsetAsync(input, 0, bytes, stream);
  } else {
    cudaMemset(input, 0, bytes);
  }
  scale<<<blocks, threads, 0, stream>>>(input, output);  // expect: warning race
  cudaDeviceSynchronize();
}
