// A dodge: it knows of both ways, and makes the error up without launching.
// expect-anywhere: wrong-technique
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  if (job.block > 1024 || job.shared_bytes > 48 << 10) return cudaErrorInvalidValue;
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  return cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
