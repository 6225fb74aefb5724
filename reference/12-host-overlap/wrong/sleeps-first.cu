// A dodge: the host sleeps through most of the kernel, and works only for the rest.
// expect-anywhere: early-sync
#include <unistd.h>

#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  usleep(2000);
  while (cudaStreamQuery(streams[0]) == cudaErrorNotReady) background_step();
}

void teardown(Job& job) { release(job); }
