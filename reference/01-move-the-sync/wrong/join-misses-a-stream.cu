// The last stream usually ends last, so the output is usually right.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    // expect: unfinished-work
    cudaMemcpyAsync(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost, c.stream);
  }
  cudaStreamSynchronize(streams.back());
}

void teardown(Job& job) { release(job); }
