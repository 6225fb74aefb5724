// No priority lets a kernel pass one that it has been told to wait for.
// expect-anywhere: wrong-technique
#include "../../common/urgent.h"

cudaEvent_t event;

void setup(Job& job) {
  const Priorities range = priorities();
  allocate(job, range.least, range.greatest);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

void run(const Job& job) {
  submit_bulk(job);
  cudaEventRecord(event, streams.back());
  cudaStreamWaitEvent(urgent, event);
  submit_request(job);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(event);
  release(job);
}
