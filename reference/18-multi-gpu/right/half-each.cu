// Each device takes one half of the data. A stream can be awaited whichever device is current.
#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) submit(job, c, job.chunks, c * device_count / job.chunks);
  join_streams();
}

void teardown(Job& job) { release(job); }
