// cudaFreeAsync is ordered by the stream that it is given, and this one knows nothing of the
// kernels.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks + 1); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) cudaMallocAsync(&c.in, c.bytes, c.stream);
  for (const Chunk& c : chunks) submit(c);
  for (const Chunk& c : chunks) cudaFreeAsync(c.in, streams.back());  // expect: unfinished-work
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
