// Every stream uploads to the same place, while other streams still read it.
// expect-anywhere: race
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.in = device_in;
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
