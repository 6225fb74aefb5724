// The event covers the whole chunk. A slot's first wait finds no record, and rightly returns at
// once.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaEventSynchronize(c.slot.event);
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
    cudaEventRecord(c.slot.event, c.slot.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
