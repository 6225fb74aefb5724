// The host function follows the kernel, when the results are still on the device.
// expect-anywhere: work-skipped, wrong-result
#include "../../common/transform.h"

void CUDART_CB on_landing(void* data) {
  const Chunk* c = static_cast<const Chunk*>(data);
  consume(c->host_out, c->count);
}

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  std::vector<Chunk> chunks = cut(job, job.chunks);
  for (Chunk& c : chunks) {
    upload(c, c.stream);
    launch(c, c.stream);
    cudaLaunchHostFunc(c.stream, on_landing, &c);
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
