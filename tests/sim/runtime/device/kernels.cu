#include "kernels.h"

namespace overlab::test {

__device__ unsigned table[table_size];

__device__ long long device_time() {
  long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void mix(Mix job) {
  for (const long long start = device_time(); device_time() - start < job.wait_ns;) {
  }
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < job.n; i += gridDim.x * blockDim.x) {
    job.out[i] = job.in[i] * 3 + job.salt;
  }
}

__global__ void stranger(int value) { table[0] = value; }

void launch_mix(const Mix& job, cudaStream_t stream) { launch_mix(job, 4, 256, 0, stream); }

void launch_mix(const Mix& job, dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  mix<<<grid, block, shared, stream>>>(job);
}

void launch_stranger() { stranger<<<1, 1>>>(1); }

const void* mix_stub() { return reinterpret_cast<const void*>(mix); }

const void* table_symbol() { return table; }

}  // namespace overlab::test
