// The streams are dealt out call by call, so a chunk's kernel does not follow its upload.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, streams[(c.index + 1) % job.chunks]);
    transform<<<c.blocks, block, 0, c.stream>>>(c.in, c.out, c.count);  // expect: race
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
