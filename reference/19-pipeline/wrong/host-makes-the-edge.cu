// The first upload hides the wait, but it is still the host that orders the kernels.
#include "../../common/pipeline.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  submit_gains(job, gains_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaStreamSynchronize(gains_stream);  // expect: wrong-technique
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
