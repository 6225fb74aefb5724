// The launch lacks its stream, so it waits for every other stream, and they for it.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    transform<<<c.blocks, block>>>(c.in, c.out, c.count);  // expect: default-stream
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
