// Three streams, taken in turn, are enough to keep three engines busy.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 3, cudaStreamNonBlocking); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
