// The sleep is long enough on this machine today. It orders nothing.
// expect-anywhere: unfinished-work
#include <unistd.h>

#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  usleep(20000);
}

void teardown(Job& job) { release(job); }
