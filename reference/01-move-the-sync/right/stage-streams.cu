// A stream per stage. One event makes every edge, since a wait binds to the latest record before
// it, and the same event is the join.
#include "../../common/transform.h"

cudaEvent_t event;

void order(cudaStream_t first, cudaStream_t then) {
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(then, event);
}

void setup(Job& job) {
  allocate(job, 3, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, streams[0]);
    order(streams[0], streams[1]);
    launch(c, streams[1]);
    order(streams[1], streams[2]);
    download(c, streams[2]);
  }
  cudaEventRecord(event, streams[2]);
  cudaEventSynchronize(event);
}

void teardown(Job& job) {
  cudaEventDestroy(event);
  release(job);
}
