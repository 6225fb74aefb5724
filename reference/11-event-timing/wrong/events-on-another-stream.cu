// The events go to the null stream, which a non-blocking stream's kernels do not hold up.
#include "../../common/timing.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload(job);
  cudaEventRecord(start);
  // expect: wrong-technique
  divergent<<<blocks_of(job), 256, 0, stream>>>(device_in, device_out, job.n);
  cudaEventRecord(middle);
  // expect: wrong-technique
  branch_free<<<blocks_of(job), 256, 0, stream>>>(device_out, device_in, job.n);
  cudaEventRecord(stop);
  download_and_join(job);
  float ms[2] = {};
  cudaEventElapsedTime(&ms[0], start, middle);
  cudaEventElapsedTime(&ms[1], middle, stop);
  report_times(ms[0], ms[1]);
}

void teardown(Job& job) { release(job); }
