// The second time is read from the first event, so it is that of both kernels.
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
  cudaEventElapsedTime(&ms[0], start, middle);
  cudaEventElapsedTime(&ms[1], start, stop);  // expect: wrong-technique
  report_times(ms[0], ms[1]);
}

void teardown(Job& job) { release(job); }
