// An error-checking macro waits for the device each time that it is used.
#include <cstdio>

#include "../../common/transform.h"

#define CHECK_LAST()                                                         \
  do {                                                                       \
    if (cudaDeviceSynchronize() != cudaSuccess) std::puts("a chunk failed"); \
  } while (0)

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c);
    CHECK_LAST();  // expect: early-sync
  }
}

void teardown(Job& job) { release(job); }
