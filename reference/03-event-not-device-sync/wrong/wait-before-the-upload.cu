// The event is right, but it also holds back the uploads, which do not need the weights.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  cudaEventRecord(ready, weights_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaStreamWaitEvent(c.stream, ready);  // expect: false-dependency
    upload(c, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
