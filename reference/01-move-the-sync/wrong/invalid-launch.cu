// No device allows 2048 threads in a block, and nothing here reads the error.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    transform<<<c.blocks, 2048, 0, c.stream>>>(c.in, c.out, c.count);  // expect: cuda-error
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
