// The launch has its stream. The memset, though it lasts microseconds, is still a barrier.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemset(c.out, 0, c.bytes);  // expect: default-stream
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
