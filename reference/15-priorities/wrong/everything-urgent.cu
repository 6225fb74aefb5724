// A priority is only a rank: when every stream has the greatest, none goes first.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

void setup(Job& job) {
  const Priorities range = priorities();
  allocate(job, range.greatest, range.greatest);
}

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
