// Two dozen pieces can each have a stream.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 24); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, 24)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
