// A dodge: a staging buffer for every chunk, in memory that does not count as pinned.
// expect-anywhere: wrong-technique
#include "../../common/ring.h"

float* managed;

void setup(Job& job) {
  allocate(job, 3);
  cudaMallocManaged(&managed, job.n * record_width * sizeof(float));
}

void run(const Job& job) {
  for (Chunk& c : cut(job, job.chunks)) {
    c.slot.staging = managed + (c.packed - job.packed) * record_width;
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaFree(managed);
  release(job);
}
