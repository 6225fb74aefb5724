// The kernels follow `prepare` on its own stream. The events tell that stream of each upload.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaEventRecord(ready, c.stream);
    cudaStreamWaitEvent(weights_stream, ready);
    launch(c, weights_stream);
    cudaEventRecord(ready, weights_stream);
    cudaStreamWaitEvent(c.stream, ready);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
