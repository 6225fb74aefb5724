// cudaStreamPerThread is not the null stream, but for one thread it is still one stream.
// expect-anywhere: false-dependency
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.stream = cudaStreamPerThread;
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
