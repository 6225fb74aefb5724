// Each launch's error is found before the next, which leaves out the last.
// expect-anywhere: wrong-technique
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) return error;
    submit(c, job.block, job.shared_bytes);
  }
  return cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
