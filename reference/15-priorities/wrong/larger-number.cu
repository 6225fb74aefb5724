// A larger number is a lower priority, and this one is clamped to the least.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

void setup(Job& job) {
  const Priorities range = priorities();
  allocate(job, range.least, range.least + 1);
}

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
