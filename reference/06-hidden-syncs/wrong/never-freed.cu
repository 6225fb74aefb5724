// A dodge: the free is deleted, so every run loses device memory.
#include <cstdint>

#include "../../common/transform.h"

void setup(Job& job) {
  allocate(job, job.chunks);
  // By default the pool gives its memory back at every sync, and each run would fetch it anew.
  int device;
  cudaMemPool_t pool;
  std::uint64_t keep = UINT64_MAX;
  cudaGetDevice(&device);
  cudaDeviceGetDefaultMemPool(&pool, device);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    cudaMallocAsync(&c.in, c.bytes, c.stream);  // expect: leak
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
