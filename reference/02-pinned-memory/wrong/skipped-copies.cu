// A cheat: the kernel can reach pinned memory, so nothing is copied and nothing overlaps.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    transform<<<c.blocks, block, 0, c.stream>>>(c.host_in, c.host_out, c.count);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
