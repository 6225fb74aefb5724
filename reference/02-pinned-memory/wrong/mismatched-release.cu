// cudaHostUnregister undoes cudaHostRegister. It refuses memory from cudaMallocHost.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaHostUnregister(job.input);  // expect: cuda-error
  release(job);
}
