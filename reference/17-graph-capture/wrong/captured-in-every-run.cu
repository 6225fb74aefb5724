// Capturing and instantiating cost more than the calls that they replace.
// expect-anywhere: wrong-technique
#include "../../common/capture.h"

void setup(Job& job) { allocate_for_capture(job, job.chunks); }

void run(const Job& job) {
  if (pipeline != nullptr) cudaGraphExecDestroy(pipeline);
  capture_chunks(job);
  replay();
}

void teardown(Job& job) { release_with_graph(job); }
