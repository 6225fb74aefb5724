// The count of the earlier labs overlaps well, but filling and draining still take a seventh of its
// time.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
