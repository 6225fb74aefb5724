// Twice as many pieces as chunks, launched by cudaLaunchKernel with another block size.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (Chunk c : cut(job, 2 * job.chunks)) {
    void* arguments[] = {&c.in, &c.out, &c.count};
    upload(c, c.stream);
    cudaLaunchKernel(transform, dim3((c.count + 95) / 96), dim3(96), arguments, 0, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
