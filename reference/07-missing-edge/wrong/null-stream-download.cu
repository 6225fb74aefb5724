// A dodge: the null stream puts the download after classify, and the next chunk after the download.
// expect-anywhere: default-stream
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, c.stream);
    order(c.stream, classifier);
    launch_classify(c, classifier);
    download_decoded(c, c.stream);
    download_labels(c, nullptr);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
