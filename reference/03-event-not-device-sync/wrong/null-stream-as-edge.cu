// A dodge: the null stream orders everything after `prepare`, the uploads included.
#include "../../common/score.h"

void setup(Job& job) { allocate(job, cudaStreamDefault); }

void run(const Job& job) {
  upload_weights(job, weights_stream);
  // expect: default-stream
  prepare<<<blocks_for(job.width), block>>>(device_weights, job.width);
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
