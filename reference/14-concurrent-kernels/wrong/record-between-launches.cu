// An event that lacks its stream is a barrier between each kernel and the next.
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  upload(job, nullptr);
  for (int c = 0; c < job.chunks; ++c) {
    launch(job, c);
    cudaEventRecord(event);  // expect: default-stream
  }
  download(job, nullptr);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
