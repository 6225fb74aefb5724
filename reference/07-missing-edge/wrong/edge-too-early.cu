// The edge back is made before classify is submitted, so it does not cover it.
// expect-anywhere: race
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, c.stream);
    order(c.stream, classifier);
    order(classifier, c.stream);
    launch_classify(c, classifier);
    download_decoded(c, c.stream);
    download_labels(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
