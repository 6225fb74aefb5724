// As NVIDIA's samples do it: the null stream, blocking copies, and one pair of events used twice.
#include "../../common/timing.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  float ms[2] = {};
  cudaMemcpy(device_in, job.input, bytes_of(job), cudaMemcpyHostToDevice);
  cudaEventRecord(start);
  divergent<<<blocks_of(job), 256>>>(device_in, device_out, job.n);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&ms[0], start, stop);

  cudaEventRecord(start);
  branch_free<<<blocks_of(job), 256>>>(device_out, device_in, job.n);
  cudaEventRecord(stop);
  cudaMemcpy(job.output, device_in, bytes_of(job), cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&ms[1], start, stop);
  report_times(ms[0], ms[1]);
}

void teardown(Job& job) { release(job); }
