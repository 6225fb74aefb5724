// The model's best count, on three streams.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, 64)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
