// openmp-adds N SEGMENT SCENE: a thread for each segment of a vector add. SEGMENT divides N.
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <string>

__global__ void add(const float* a, const float* b, float* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

int main(int, char** arguments) {
  const int n = std::atoi(arguments[1]);
  const int segment = std::atoi(arguments[2]);
  const std::string scene = arguments[3];
  const int segments = n / segment;

  float* host = nullptr;
  float* twin = nullptr;
  cudaMallocHost(&host, 3 * n * sizeof(float));
  cudaMalloc(&twin, 3 * n * sizeof(float));
  std::fill_n(host, 3 * n, 1.0F);

  const auto add_and_wait = [&](int at) {
    const int a = at * segment, b = n + a, c = n + b;
    const size_t bytes = segment * sizeof(float);
    const cudaStream_t stream = cudaStreamPerThread;
    cudaMemcpyAsync(twin + a, host + a, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(twin + b, host + b, bytes, cudaMemcpyHostToDevice, stream);
    add<<<(segment + 127) / 128, 128, 0, stream>>>(twin + a, twin + b, twin + c, segment);
    cudaMemcpyAsync(host + c, twin + c, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
  };

  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(segments)
  {
    const int self = omp_get_thread_num();
    if (scene == "barrier") {
      for (int at = 0; at < segments; ++at) {
        if (at == self) add_and_wait(at);
#pragma omp barrier
      }
    } else if (scene == "loop") {
      for (int at = 0; at < segments; ++at) {
#pragma omp for schedule(dynamic)
        for (int only = at; only <= at; ++only) add_and_wait(only);
      }
    } else if (scene == "lock") {
      omp_set_lock(&lock);
      add_and_wait(self);
      omp_unset_lock(&lock);
    } else {
#pragma omp barrier
      add_and_wait(self);
#pragma omp barrier
    }
  }
}
