// What a trace holds besides calls: a named range, refilled and repeated uploads, page migrations.
#include <nvtx3/nvToolsExt.h>

#include <numeric>

#include "../common.h"

int main() {
  float *host = pinned(), *device = on_device();
  nvtxRangePushA("uploads");
  for (const float first : {0.0f, 0.0f, 1.0f}) {
    std::iota(host, host + n, first);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  }
  nvtxRangePop();

  float* shared = nullptr;
  cudaMallocManaged(&shared, 8 * bytes);
  std::fill_n(shared, 8 * n, 1.0f);
  scale<<<8 * blocks, threads>>>(shared, shared);
  cudaDeviceSynchronize();
  return shared[0] == 2 ? 0 : 1;
}
