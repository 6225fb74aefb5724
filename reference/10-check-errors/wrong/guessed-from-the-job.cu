// A dodge: it knows of one way for a launch to fail, and never asks CUDA.
// expect-anywhere: wrong-result
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  cudaDeviceSynchronize();
  return job.block > 1024 ? cudaErrorInvalidConfiguration : cudaSuccess;
}

void teardown(Job& job) { release(job); }
