// Each chunk is cleared on the first chunk's stream, so that may wipe its result.
// expect-anywhere: race
#include "../../common/transform.h"

__global__ void zero(float* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = 0;
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    zero<<<c.blocks, block, 0, streams[0]>>>(c.out, c.count);
    submit(c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
