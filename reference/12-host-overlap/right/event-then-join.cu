// Several steps for each question, an event after the kernel, and a plain wait for the short rest.
#include "../../common/transform.h"

cudaEvent_t computed;

void setup(Job& job) {
  allocate(job, 1);
  cudaEventCreateWithFlags(&computed, cudaEventDisableTiming);
}

void run(const Job& job) {
  const Chunk whole = cut(job, 1).front();
  upload(whole, whole.stream);
  launch(whole, whole.stream);
  cudaEventRecord(computed, whole.stream);
  download(whole, whole.stream);
  do {
    for (int step = 0; step < 4; ++step) background_step();
  } while (cudaEventQuery(computed) != cudaSuccess);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(computed);
  release(job);
}
