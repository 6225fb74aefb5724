// Everything else is in place, and the chunks still take turns.
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    order(gains_stream, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
    cudaStreamSynchronize(c.stream);  // expect: early-sync
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
