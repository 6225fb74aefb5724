// The memory is pinned, but cudaMemcpy waits whatever the memory.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    cudaMemcpy(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost);  // expect: implicit-sync
  }
}

void teardown(Job& job) { release(job); }
