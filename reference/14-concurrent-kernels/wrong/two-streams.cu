// Only two kernels at a time, on a device with room for all.
// expect-anywhere: false-dependency
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, 2); }

void run(const Job& job) {
  upload(job, nullptr);
  for (int c = 0; c < job.chunks; ++c) launch(job, c);
  download(job, nullptr);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
