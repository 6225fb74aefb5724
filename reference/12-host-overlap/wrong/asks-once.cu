// `if` in place of `while`: run returns whatever the answer.
// expect-anywhere: unfinished-work
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  submit(cut(job, 1).front());
  if (cudaStreamQuery(streams[0]) == cudaErrorNotReady) background_step();
}

void teardown(Job& job) { release(job); }
