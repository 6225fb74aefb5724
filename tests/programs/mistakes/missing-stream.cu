// An asynchronous copy that lacks its stream goes to the null stream, which holds up the others.
#include "../common.h"

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  float *host = pinned(chunks), *device = on_device(chunks);
  cudaStream_t streams[chunks];
  for (cudaStream_t& stream : streams) stream = new_stream(cudaStreamDefault);

  for (int c = 0; c < chunks; ++c) {
    float *data = device + c * n, *part = host + c * n;
    cudaMemcpyAsync(data, part, bytes, cudaMemcpyHostToDevice, streams[c]);
    scale<<<blocks, threads, 0, streams[c]>>>(data, data);
    if (fixed) {
      cudaMemcpyAsync(part, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
    } else {
      cudaMemcpyAsync(part, data, bytes, cudaMemcpyDeviceToHost);  // expect: default-stream
    }
  }
  cudaDeviceSynchronize();
}
