// Safe, but the host unpacks only while the device is idle.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaDeviceSynchronize();  // expect: early-sync, wrong-technique
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
