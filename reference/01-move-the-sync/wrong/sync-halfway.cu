// A single wait drains the pipeline, which then has to fill again.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (c.index == job.chunks / 2) cudaDeviceSynchronize();  // expect: early-sync
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
