// Calls that succeed leave the last error as it is, so asking once at the end is enough.
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  cudaDeviceSynchronize();
  return cudaPeekAtLastError();
}

void teardown(Job& job) { release(job); }
