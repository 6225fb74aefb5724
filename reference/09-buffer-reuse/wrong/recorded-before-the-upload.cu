// The event says that the upload may begin, not that it is over.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (c.reuses_slot) cudaEventSynchronize(c.slot.event);
    unpack(c.packed, c.slot.staging, c.count);  // expect: race
    cudaEventRecord(c.slot.event, c.slot.stream);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
