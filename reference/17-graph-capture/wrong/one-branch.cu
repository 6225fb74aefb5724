// A graph adds no independence: one captured stream is one chain.
// expect-anywhere: false-dependency
#include "../../common/capture.h"

void setup(Job& job) {
  allocate_for_capture(job, 1);
  capture_chunks(job);
}

void run(const Job& job) { replay(); }

void teardown(Job& job) { release_with_graph(job); }
