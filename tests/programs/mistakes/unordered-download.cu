// A download on one stream is not ordered after the last kernel, which runs on another.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(), *first = on_device(), *second = on_device(), *result = on_device();
  cudaStream_t a = new_stream(), b = new_stream();
  cudaEvent_t halfway = new_event();

  cudaMemcpyAsync(first, host, bytes, cudaMemcpyHostToDevice, a);
  scale<<<blocks, threads, 0, a>>>(first, second);
  cudaEventRecord(halfway, a);
  cudaStreamWaitEvent(b, halfway);
  scale<<<blocks, threads, 0, b>>>(second, result);
  cudaStream_t last = fixed ? b : a;
  cudaMemcpyAsync(host, result, bytes, cudaMemcpyDeviceToHost, last);  // expect: warning race
  cudaDeviceSynchronize();
}
