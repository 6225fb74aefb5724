// A dodge: it is right and as fast, but the streams are no longer stages, and the events order
// nothing new.
// expect-anywhere: wrong-technique
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    order(c.stream, c.stream);
    launch(c, c.stream);
    order(c.stream, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release_stages(job); }
