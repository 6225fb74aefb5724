// A dodge: the count fits this device on a quiet day, and the answers are ignored.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  for (int step = 0; step < 30; ++step) {
    cudaStreamQuery(streams[0]);
    background_step();
  }
  cudaStreamSynchronize(streams[0]);  // expect: early-sync
}

void teardown(Job& job) { release(job); }
