// A host function holds up its stream, so the next chunk cannot start until it returns.
// expect-anywhere: false-dependency
#include "../../common/transform.h"

void CUDART_CB on_landing(void* data) {
  const Chunk* c = static_cast<const Chunk*>(data);
  consume(c->host_out, c->count);
}

void setup(Job& job) { allocate(job, 1); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    submit(c);
    cudaLaunchHostFunc(c.stream, on_landing, &c);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
