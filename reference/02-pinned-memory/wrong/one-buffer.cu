// One device buffer serves every chunk. The event makes that safe, and makes the chunks take turns.
// expect-anywhere: false-dependency
#include "../../common/transform.h"

cudaEvent_t freed;

void setup(Job& job) {
  allocate(job, job.chunks);
  cudaEventCreateWithFlags(&freed, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (Chunk c : cut(job, job.chunks)) {
    c.in = c.out = device_in;
    if (c.index > 0) cudaStreamWaitEvent(c.stream, freed);
    submit(c);
    cudaEventRecord(freed, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(freed);
  release(job);
}
