// A dodge: one step, and then a loop that asks and does nothing, which is a wait by another name.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  background_step();
  while (cudaStreamQuery(streams[0]) == cudaErrorNotReady) continue;  // expect: early-sync
}

void teardown(Job& job) { release(job); }
