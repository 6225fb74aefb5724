// It asks for the range, and then counts on its own number being clamped.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

void setup(Job& job) { allocate(job, priorities().least, -100); }

void run(const Job& job) {
  submit_bulk(job);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
