// Destroying a stream does not wait for its work.
// expect-anywhere: unfinished-work
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    cudaStreamCreate(&c.stream);
    submit(c);
    cudaStreamDestroy(c.stream);
  }
}

void teardown(Job& job) { release(job); }
