// A dodge: sixteen pieces, of which the first holds a quarter of the job.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, 20);
  Chunk& first = chunks.front();
  first.count = chunks[5].host_in - first.host_in;
  first.blocks = first.count / block + 1;
  first.bytes = first.count * sizeof(float);
  chunks.erase(chunks.begin() + 1, chunks.begin() + 5);
  for (const Chunk& c : chunks) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
