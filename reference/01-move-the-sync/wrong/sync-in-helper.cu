// The loop looks clean, but its helper waits for each chunk.
#include "../../common/transform.h"

void process(const Chunk& c) {
  submit(c);
  cudaStreamSynchronize(c.stream);  // expect: early-sync
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) process(c);
}

void teardown(Job& job) { release(job); }
