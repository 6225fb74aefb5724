// Each chunk has a device buffer of its own, and releasing it waits for the whole device.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    cudaMalloc(&c.in, c.bytes);
    submit(c);
    cudaFree(c.in);  // expect: implicit-sync
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
