// Beside non-blocking streams the null stream is a stream like any other, and events order it.
#include "../../common/transform.h"

cudaEvent_t event;

void setup(Job& job) {
  allocate(job, job.chunks, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    cudaEventRecord(event, c.stream);
    cudaStreamWaitEvent(nullptr, event);
    cudaMemsetAsync(c.out, 0, c.bytes);
    launch(c, nullptr);
    cudaEventRecord(event);
    cudaStreamWaitEvent(c.stream, event);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(event);
  release(job);
}
