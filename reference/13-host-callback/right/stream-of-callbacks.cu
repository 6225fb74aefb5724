// The host functions have a stream of their own, so one stream will do for the device's work.
#include "../../common/transform.h"

cudaEvent_t landed;

void CUDART_CB on_landing(void* data) {
  const Chunk* c = static_cast<const Chunk*>(data);
  consume(c->host_out, c->count);
}

void setup(Job& job) {
  allocate(job, 2);
  cudaEventCreateWithFlags(&landed, cudaEventDisableTiming);
}

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    c.stream = streams[0];
    submit(c);
    cudaEventRecord(landed, c.stream);
    cudaStreamWaitEvent(streams[1], landed);
    cudaLaunchHostFunc(streams[1], on_landing, &c);
  }
  cudaStreamSynchronize(streams[1]);
}

void teardown(Job& job) {
  cudaEventDestroy(landed);
  release(job);
}
