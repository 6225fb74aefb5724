// Pinned memory that is never released is lost to the whole machine.
#include "../../common/transform.h"

void setup(Job& job) {
  cudaMallocHost(&job.input, bytes_of(job));
  cudaMallocHost(&job.output, bytes_of(job));  // expect: leak
  allocate_device(job, job.chunks);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  release_device();
  cudaFreeHost(job.input);
}
