// The last chunk has no edge. It uploads so late that the weights are usually ready.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  cudaEventRecord(ready, weights_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    if (c.index + 1 < job.chunks) cudaStreamWaitEvent(c.stream, ready);
    // expect: race
    score<<<c.blocks, block, 0, c.stream>>>(device_weights, c.in, c.out, c.rows, c.width);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
