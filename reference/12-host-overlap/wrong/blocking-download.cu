// The download waits for the kernel, so the first query finds nothing left to overlap.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  const Chunk whole = cut(job, 1).front();
  upload(whole, whole.stream);
  launch(whole, whole.stream);
  // expect: implicit-sync
  cudaMemcpy(whole.host_out, whole.out, whole.bytes, cudaMemcpyDeviceToHost);
  while (cudaStreamQuery(whole.stream) == cudaErrorNotReady) background_step();
}

void teardown(Job& job) { release(job); }
