// The memset is on the null stream and the streams are non-blocking, so it may wipe a chunk's
// result.
// expect-anywhere: race
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks, cudaStreamNonBlocking); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemset(c.out, 0, c.bytes);
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
