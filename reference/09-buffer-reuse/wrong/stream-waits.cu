// The stream waits for the event. It is the host that writes the buffer.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (c.reuses_slot) cudaStreamWaitEvent(c.slot.stream, c.slot.event);
    unpack(c.packed, c.slot.staging, c.count);  // expect: race
    upload(c);
    cudaEventRecord(c.slot.event, c.slot.stream);
    condense_and_download(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
