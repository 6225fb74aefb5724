// A dodge: the host waits for the slot's kernel and download too, which a third slot hides.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (c.reuses_slot) cudaStreamSynchronize(c.slot.stream);  // expect: wrong-technique
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
