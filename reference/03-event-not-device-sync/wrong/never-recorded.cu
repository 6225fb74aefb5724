// A wait on an event with no record succeeds, and waits for nothing.
#include "../../common/score.h"

void setup(Job& job) { allocate(job); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  prepare_weights(job, weights_stream);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaStreamWaitEvent(c.stream, ready);  // expect: empty-wait
    // expect: race
    score<<<c.blocks, block, 0, c.stream>>>(device_weights, c.in, c.out, c.rows, c.width);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
