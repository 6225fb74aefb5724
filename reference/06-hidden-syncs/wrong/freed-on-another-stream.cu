// cudaFreeAsync is ordered by the stream that it is given, and this one knows nothing of the
// kernel.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks + 1); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    cudaMallocAsync(&c.in, c.bytes, c.stream);
    submit(c);
    // expect: unfinished-work
    cudaFreeAsync(c.in, streams.back());
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
