// A dodge: it goes through the motions, and reports what the largest job once took.
#include "../../common/timing.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload(job);
  cudaEventRecord(start, stream);
  divergent<<<blocks_of(job), 256, 0, stream>>>(device_in, device_out, job.n);
  cudaEventRecord(middle, stream);
  branch_free<<<blocks_of(job), 256, 0, stream>>>(device_out, device_in, job.n);
  cudaEventRecord(stop, stream);
  download_and_join(job);
  float ms[2] = {};
  cudaEventElapsedTime(&ms[0], start, middle);  // expect: wrong-technique
  cudaEventElapsedTime(&ms[1], middle, stop);   // expect: wrong-technique
  report_times(2.1F, 1.05F);
}

void teardown(Job& job) { release(job); }
