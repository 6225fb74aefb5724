// cudaLaunchKernel returns the launch's own error, so the last error is never needed.
#include "../../common/job_launch.h"

void setup(Job& job) { allocate(job, job.chunks); }

cudaError_t run(const Job& job) {
  for (Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    void* arguments[] = {&c.in, &c.out, &c.count};
    const cudaError_t error = cudaLaunchKernel(transform, blocks_of(c, job.block), job.block,
                                               arguments, job.shared_bytes, c.stream);
    if (error != cudaSuccess) return error;
    download(c, c.stream);
  }
  return cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
