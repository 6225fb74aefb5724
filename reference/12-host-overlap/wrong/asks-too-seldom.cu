// The results may lie ready for 5 ms before the host notices.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  while (cudaStreamQuery(streams[0]) == cudaErrorNotReady) {
    for (int step = 0; step < 50; ++step) background_step();  // expect: wrong-technique
  }
}

void teardown(Job& job) { release(job); }
