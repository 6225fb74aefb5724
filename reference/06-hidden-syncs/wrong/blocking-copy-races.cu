// A dodge: with non-blocking streams cudaMemcpy no longer waits for the kernel, not even its own
// chunk's.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks, cudaStreamNonBlocking); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    // expect: race, implicit-sync
    cudaMemcpy(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
