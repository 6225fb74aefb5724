// Every call is asynchronous, but one stream is one chain.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    // expect: false-dependency
    cudaMemcpyAsync(c.in, c.host_in, c.bytes, cudaMemcpyHostToDevice, c.stream);
    launch(c, c.stream);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
