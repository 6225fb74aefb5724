// Four streams have a buffer each. A stream's order keeps its next chunk out until the last has
// left.
#include "../../common/transform.h"

float* buffers[4];

void setup(Job& job) {
  allocate(job, 4);
  for (float*& buffer : buffers) cudaMalloc(&buffer, (job.n / job.chunks + 1) * sizeof(float));
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.in = c.out = buffers[c.index % streams.size()];
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (float* buffer : buffers) cudaFree(buffer);
  release(job);
}
