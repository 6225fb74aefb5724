// Four streams are enough. The host waits only where everything is needed anyway.
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  cudaMemcpy(values, job.input, job.n * sizeof(float), cudaMemcpyHostToDevice);
  for (int c = 0; c < job.chunks; ++c) launch(job, c);
  cudaDeviceSynchronize();
  cudaMemcpy(job.output, values, job.n * sizeof(float), cudaMemcpyDeviceToHost);
}

void teardown(Job& job) { release(job); }
