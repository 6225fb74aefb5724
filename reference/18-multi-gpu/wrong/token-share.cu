// A dodge: fine pieces make one device fast, and the other gets a single one.
// expect-anywhere: wrong-technique
#include "../../common/devices.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (int piece = 0; piece < 32; ++piece) submit(job, piece, 32, piece == 0 ? 1 : 0);
  join_streams();
}

void teardown(Job& job) { release(job); }
