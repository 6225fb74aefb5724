// Fewer streams do not help: it is the calls that cost the host's time.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.n < 512 ? 2 : 512)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
