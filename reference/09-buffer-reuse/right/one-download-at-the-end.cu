// The output is small, so it can come down in one copy, after a join that no slot depends on.
#include "../../common/ring.h"

void setup(Job& job) { allocate(job, 3); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    if (c.reuses_slot) cudaEventSynchronize(c.slot.event);
    unpack(c.packed, c.slot.staging, c.count);
    upload(c);
    cudaEventRecord(c.slot.event, c.slot.stream);
    condense<<<(c.count + 255) / 256, 256, 0, c.slot.stream>>>(c.slot.records, c.out, c.count);
  }
  cudaDeviceSynchronize();
  cudaMemcpy(job.output, device_out, job.n * sizeof(float), cudaMemcpyDeviceToHost);
}

void teardown(Job& job) { release(job); }
