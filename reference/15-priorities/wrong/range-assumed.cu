// The number happens to work, but the range differs between devices.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

void setup(Job& job) { allocate(job, 0, -2); }

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
