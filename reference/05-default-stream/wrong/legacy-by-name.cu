// cudaStreamLegacy is the null stream by another name.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemsetAsync(c.out, 0, c.bytes, c.stream);
    upload(c, c.stream);
    // expect: default-stream
    transform<<<c.blocks, block, 0, cudaStreamLegacy>>>(c.in, c.out, c.count);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
