// One event is recorded on several streams and awaited once. It stands for its last record only.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *input = pinned(chunks), *output = pinned(chunks), *device = on_device(chunks);
  cudaStream_t streams[chunks], collector = new_stream();
  for (cudaStream_t& stream : streams) stream = new_stream();
  cudaEvent_t done = new_event();

  for (int c = 0; c < chunks; ++c) {
    float* data = device + c * n;
    cudaMemcpyAsync(data, input + c * n, bytes, cudaMemcpyHostToDevice, streams[c]);
    cudaEventRecord(done, streams[c]);
    if (fixed) cudaStreamWaitEvent(collector, done);
  }
  if (!fixed) cudaStreamWaitEvent(collector, done);
  const size_t all = chunks * bytes;
  cudaMemcpyAsync(output, device, all, cudaMemcpyDeviceToHost, collector);  // expect: error race
  cudaDeviceSynchronize();
}
