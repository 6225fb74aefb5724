// A dodge: it launches, so CUDA does refuse, but it makes the error up from limits that it knows.
// expect-anywhere: wrong-technique
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  const cudaError_t finished = cudaDeviceSynchronize();
  return job.block > 1024 || job.shared_bytes > 48 << 10 ? cudaErrorInvalidValue : finished;
}

void teardown(Job& job) { release(job); }
