// The buffers are hoisted, but cudaMemcpy waits for the chunks before it.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemcpy(c.in, c.host_in, c.bytes, cudaMemcpyHostToDevice);  // expect: implicit-sync
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
