// The device has nothing to do until the request has come.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

void setup(Job& job) { allocate(job, priorities().least, priorities().greatest); }

void run(const Job& job) {
  submit_request(job);
  submit_bulk(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
