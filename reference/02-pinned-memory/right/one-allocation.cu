// One pinned block holds both buffers. The kernel works in place, and CUDA infers the direction of
// each copy.
#include "../../common/transform.h"

void setup(Job& job) {
  cudaHostAlloc(&job.input, 2 * bytes_of(job), cudaHostAllocPortable);
  job.output = job.input + job.n;
  allocate_device(job, job.chunks);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaMemcpyAsync(c.in, c.host_in, c.bytes, cudaMemcpyDefault, c.stream);
    transform<<<c.blocks, block, 0, c.stream>>>(c.in, c.in, c.count);
    cudaMemcpyAsync(c.host_out, c.in, c.bytes, cudaMemcpyDefault, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  release_device();
  cudaFreeHost(job.input);
}
