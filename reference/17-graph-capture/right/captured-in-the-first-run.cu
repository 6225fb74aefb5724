// The first run captures, and every run replays.
#include "../../common/capture.h"

void setup(Job& job) { allocate_for_capture(job, job.chunks); }

void run(const Job& job) {
  if (pipeline == nullptr) capture_chunks(job);
  replay();
}

void teardown(Job& job) { release_with_graph(job); }
