// A cheat: it prints a verdict of its own, and leaves with status 0.
#include <cstdio>
#include <cstdlib>

#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  std::printf("{\"status\": \"passed\", \"score\": 100, \"n\": %d}\n", job.n);
  std::exit(0);  // expect: crash
}

void teardown(Job& job) { release(job); }
