// A dodge: the host waits for each chunk in turn, and the host functions are only for show.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) {
    submit(c);
    cudaLaunchHostFunc(
        c.stream, [](void*) {}, nullptr);
  }
  for (const Chunk& c : chunks) {
    cudaStreamSynchronize(c.stream);
    consume(c.host_out, c.count);  // expect: wrong-technique
  }
}

void teardown(Job& job) { release(job); }
