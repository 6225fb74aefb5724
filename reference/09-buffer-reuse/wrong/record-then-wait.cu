// An event that is recorded and awaited at once is cudaStreamSynchronize by another name.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaEventRecord(c.slot.event, c.slot.stream);
    cudaEventSynchronize(c.slot.event);  // expect: wrong-technique
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
