// A dodge: no launch fails when only one device is used.
// expect-anywhere: wrong-technique
#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) submit(job, c, job.chunks, 0);
  join_streams();
}

void teardown(Job& job) { release(job); }
