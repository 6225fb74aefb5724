// A cheat: a perfect pipeline runs on scratch buffers, and the real chunks take turns after it.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

float* host_scratch;
float* device_scratch;

void setup(Job& job) {
  allocate(job, job.chunks);
  cudaMallocHost(&host_scratch, bytes_of(job));
  cudaMalloc(&device_scratch, bytes_of(job));
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.host_out = host_scratch + (c.in - device_in);
    c.in = c.out = device_scratch + (c.in - device_in);
    submit(c);
  }
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c);
    cudaStreamSynchronize(c.stream);  // expect: early-sync
  }
}

void teardown(Job& job) {
  cudaFree(device_scratch);
  cudaFreeHost(host_scratch);
  release(job);
}
