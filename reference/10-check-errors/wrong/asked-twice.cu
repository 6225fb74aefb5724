// cudaGetLastError clears the error, so the second call has nothing to return.
// expect-anywhere: wrong-result
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  cudaDeviceSynchronize();
  return cudaGetLastError() != cudaSuccess ? cudaGetLastError() : cudaSuccess;
}

void teardown(Job& job) { release(job); }
