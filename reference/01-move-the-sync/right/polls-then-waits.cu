// It gives up polling, but not waiting.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);

  for (cudaStream_t stream : streams) {
    for (int tries = 0; tries < 2000; ++tries) {
      if (cudaStreamQuery(stream) == cudaSuccess) break;
    }
    cudaStreamSynchronize(stream);
  }
}

void teardown(Job& job) { release(job); }
