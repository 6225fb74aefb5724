// With peer access no launch fails, but every byte of the second device's crosses the link.
#include "../../common/devices.h"

void setup(Job& job) {
  allocate(job);
  cudaFree(gpus[1].buffer);
  cudaSetDevice(0);
  cudaMalloc(&gpus[1].buffer, job.n * sizeof(float));  // expect: wrong-technique
  cudaSetDevice(1);
  cudaDeviceEnablePeerAccess(0, 0);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) submit(job, c, job.chunks, c % device_count);
  join_streams();
}

void teardown(Job& job) {
  cudaSetDevice(1);
  cudaDeviceDisablePeerAccess(0);
  release(job);
}
