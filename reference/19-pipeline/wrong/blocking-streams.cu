// As fast as the reference, until some library uses the null stream.
// expect-anywhere: wrong-technique
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job, cudaStreamDefault); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    order(gains_stream, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
