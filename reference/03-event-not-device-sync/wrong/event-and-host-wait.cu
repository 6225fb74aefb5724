// The event orders the kernels on the device, but the host still waits between them.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  cudaEventRecord(ready, weights_stream);
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) {
    upload(c, c.stream);
    cudaStreamWaitEvent(c.stream, ready);
  }
  cudaStreamSynchronize(weights_stream);  // expect: wrong-technique
  for (const Chunk& c : chunks) {
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
