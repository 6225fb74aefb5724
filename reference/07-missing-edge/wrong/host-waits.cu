// The race is gone, but the next chunk is not submitted until this one is classified.
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, c.stream);
    order(c.stream, classifier);
    launch_classify(c, classifier);
    download_decoded(c, c.stream);
    cudaStreamSynchronize(classifier);  // expect: early-sync
    download_labels(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
