// A fault inside a kernel comes to light only in the join.
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c, job.block, job.shared_bytes);
  const cudaError_t launched = cudaGetLastError();
  cudaDeviceSynchronize();  // expect: wrong-technique
  return launched;
}

void teardown(Job& job) { release(job); }
