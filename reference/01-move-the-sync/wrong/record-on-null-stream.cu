// Even recording an event is a barrier, when it is done on the null stream.
#include "../../common/transform.h"

cudaEvent_t progress;

void setup(Job& job) {
  allocate(job, job.chunks);
  cudaEventCreate(&progress);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c);
    cudaEventRecord(progress);  // expect: default-stream
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(progress);
  release(job);
}
