// The chunks overlap, but every run pays for new streams.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    cudaStreamCreate(&c.stream);  // expect: wrong-technique
    submit(c);
    cudaStreamDestroy(c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
