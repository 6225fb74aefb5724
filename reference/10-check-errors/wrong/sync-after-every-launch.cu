// The error is found, but the wait that comes with each check leaves nothing overlapping.
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c, job.block, job.shared_bytes);
    cudaStreamSynchronize(c.stream);  // expect: early-sync
    if (const cudaError_t error = cudaGetLastError()) return error;
  }
  return cudaSuccess;
}

void teardown(Job& job) { release(job); }
