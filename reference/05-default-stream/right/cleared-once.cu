// One memset on the null stream, before anything else is submitted, holds up next to nothing.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  cudaMemset(device_out, 0, bytes_of(job));
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
