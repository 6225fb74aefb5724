// A kernel of the solution's own clears each chunk on the chunk's stream, in place of the memset.
#include "../../common/transform.h"

__global__ void zero(float* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = 0;
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    zero<<<c.blocks, block, 0, c.stream>>>(c.out, c.count);
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
