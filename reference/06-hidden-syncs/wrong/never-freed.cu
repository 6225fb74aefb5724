// The buffer is hoisted, but the free is deleted and not moved.
#include "../../common/transform.h"

float* data;

void setup(Job& job) {
  allocate(job, job.chunks);
  cudaMalloc(&data, bytes_of(job));  // expect: leak
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.in = c.out = data + (c.in - device_in);
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
