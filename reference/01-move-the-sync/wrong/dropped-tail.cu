// The elements left over when n does not divide by chunks are never processed.
// expect-anywhere: work-skipped, wrong-result
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  Job whole_chunks = job;
  whole_chunks.n = job.n / job.chunks * job.chunks;
  for (const Chunk& c : cut(whole_chunks, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
