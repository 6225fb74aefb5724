// The job in four pieces, and every stream asked after each step.
#include "../../common/transform.h"

int busy_streams() {
  int busy = 0;
  for (cudaStream_t stream : streams) busy += cudaStreamQuery(stream) == cudaErrorNotReady;
  return busy;
}

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, 4)) submit(c);
  while (busy_streams() > 0) background_step();
}

void teardown(Job& job) { release(job); }
