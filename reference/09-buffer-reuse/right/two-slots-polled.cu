// Two slots are enough, and the host may poll a slot's event.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 2); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    while (c.reuses_slot && cudaEventQuery(c.slot.event) == cudaErrorNotReady) continue;
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    cudaEventRecord(c.slot.event, c.slot.stream);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
