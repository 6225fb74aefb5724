// Twelve pieces on three streams leave a shorter last download.
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, 4 * job.chunks)) {
    upload(c, c.stream);
    order(gains_stream, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
