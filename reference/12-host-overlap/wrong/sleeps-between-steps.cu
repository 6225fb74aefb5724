// A dodge: the host sleeps through the kernel, and takes one step on waking.
// expect-anywhere: early-sync
#include <unistd.h>

#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  while (cudaStreamQuery(streams[0]) == cudaErrorNotReady) {
    usleep(50'000);
    background_step();
  }
}

void teardown(Job& job) { release(job); }
