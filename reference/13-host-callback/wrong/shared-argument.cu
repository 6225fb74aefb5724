// Every host function gets the same variable, which holds the last chunk by the time they run.
// expect-anywhere: race
#include "../../common/transform.h"

void CUDART_CB on_landing(void* data) {
  const Chunk* c = static_cast<const Chunk*>(data);
  consume(c->host_out, c->count);
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  Chunk current{};
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    submit(c);
    current = c;
    cudaLaunchHostFunc(c.stream, on_landing, &current);  // expect: work-skipped
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
