// The host function makes sure that its stream is done, with a call that it may not make.
#include "../../common/transform.h"

void CUDART_CB on_landing(void* data) {
  const Chunk* c = static_cast<const Chunk*>(data);
  cudaStreamQuery(c->stream);  // expect: cuda-error
  consume(c->host_out, c->count);
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    submit(c);
    cudaLaunchHostFunc(c.stream, on_landing, &c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
