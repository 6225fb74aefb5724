// With all of a chunk in one stream, no event is needed.
#include "../../common/classify.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload_and_decode(c, c.stream);
    launch_classify(c, c.stream);
    download_decoded(c, c.stream);
    download_labels(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
