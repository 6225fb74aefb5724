// CUDA loads a kernel at its first launch, and to do so waits for those that are running.
#include "../common.h"

__global__ void produce(int microseconds) { stay_busy(microseconds); }

__global__ void consume(int microseconds) { stay_busy(microseconds); }

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  warm_up();
  cudaStream_t a = new_stream(), b = new_stream();
  if (fixed) {
    produce<<<1, 1, 0, a>>>(0);
    consume<<<1, 1, 0, b>>>(0);
    cudaDeviceSynchronize();
  }

  produce<<<1, 1, 0, a>>>(20000);
  consume<<<1, 1, 0, b>>>(20000);  // expect: implicit-sync
  cudaDeviceSynchronize();
}
