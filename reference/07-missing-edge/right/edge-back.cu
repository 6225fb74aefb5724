// A second edge leads back to the chunk's stream, so the download can stay where it was.
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, c.stream);
    order(c.stream, classifier);
    launch_classify(c, classifier);
    download_decoded(c, c.stream);
    order(classifier, c.stream);
    download_labels(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
