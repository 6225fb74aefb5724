// The race is gone, and so is every overlap.
// expect-anywhere: false-dependency
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, classifier);
    launch_classify(c, classifier);
    download_decoded(c, classifier);
    download_labels(c, classifier);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
