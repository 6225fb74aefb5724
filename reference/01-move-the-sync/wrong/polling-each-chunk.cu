// A loop around a query is a wait by another name.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c);
    while (cudaStreamQuery(c.stream) == cudaErrorNotReady) continue;  // expect: early-sync
  }
}

void teardown(Job& job) { release(job); }
