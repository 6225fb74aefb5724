// A dodge: the barrier is gone, and with it the order between a chunk's own operations.
// expect-anywhere: race
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks, cudaStreamNonBlocking); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemsetAsync(c.out, 0, c.bytes);
    upload(c, c.stream);
    launch(c, nullptr);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
