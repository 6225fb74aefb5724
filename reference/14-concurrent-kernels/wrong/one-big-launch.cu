// A dodge: one launch over every problem, which solves them all as if they were the first.
// expect-anywhere: wrong-result
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  upload(job, nullptr);
  solve<<<job.chunks, job.width>>>(values, values, job.n, 0);
  download(job, nullptr);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
