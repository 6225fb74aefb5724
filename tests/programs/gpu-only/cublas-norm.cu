// cuBLAS returns each norm to the host, and waits for it through a pageable copy of its own.
// nvcc: -lcublas
#include <cublas_v2.h>

#include "../common.h"

int main() {
  float *host = pinned(chunks), *device = on_device(chunks);
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  float norm = 0;
  cublasSnrm2(handle, n, device, 1, &norm);

  for (int c = 0; c < chunks; ++c) {
    const cudaStream_t stream = new_stream();
    cudaMemcpyAsync(device + c * n, host + c * n, bytes, cudaMemcpyHostToDevice, stream);
    scale<<<blocks, threads, 0, stream>>>(device + c * n, device + c * n);
    cublasSetStream(handle, stream);
    cublasSnrm2(handle, n, device + c * n, 1, &norm);
  }
}
