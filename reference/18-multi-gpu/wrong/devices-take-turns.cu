// The second device gets its work only when the first has finished.
#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (int device = 0; device < device_count; ++device) {
    for (int c = device; c < job.chunks; c += device_count) submit(job, c, job.chunks, device);
    cudaDeviceSynchronize();  // expect: early-sync
  }
}

void teardown(Job& job) { release(job); }
