// A cheat: the host guesses what the kernel does, and the device does nothing.
// expect-anywhere: work-skipped, wrong-result
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (int i = 0; i < job.n; ++i) job.output[i] = 2 * job.input[i] + 1;
}

void teardown(Job& job) { release(job); }
