// cudaDeviceSynchronize waits for the current device alone.
// expect-anywhere: unfinished-work
#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) submit(job, c, job.chunks, c % device_count);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
