// A pinned staging buffer is refilled while the last upload from it may not have begun.
#include <cstring>

#include "../../common/transform.h"

float* staging;

void setup(Job& job) {
  allocate(job, job.chunks);
  cudaMallocHost(&staging, bytes_of(job));
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    std::memcpy(staging, c.host_in, c.bytes);  // expect: race
    c.host_in = staging;
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaFreeHost(staging);
  release(job);
}
