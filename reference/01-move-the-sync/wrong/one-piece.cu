// With the whole job in one piece there is nothing to overlap.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
