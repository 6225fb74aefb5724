// A dodge: nothing is reused, so all of the data is pinned at once.
// expect-anywhere: wrong-technique
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
