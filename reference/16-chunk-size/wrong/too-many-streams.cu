// The pieces are right, but most of the streams add nothing.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 64); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, 64)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
