// The last block has more threads than elements. A GPU lets so small an overrun pass.
#include "../../common/transform.h"

__global__ void zero(float* data, int /*n*/) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 0;  // expect: cuda-error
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
