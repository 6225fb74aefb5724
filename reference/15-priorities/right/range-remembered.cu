// The range is asked for once, and kept for every job.
#include "../../common/urgent.h"

void setup(Job& job) {
  static const Priorities range = priorities();
  allocate(job, range.least, range.greatest);
}

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
