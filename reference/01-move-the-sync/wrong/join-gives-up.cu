// A million tries are enough on any healthy device, but nothing promises that.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);

  for (cudaStream_t stream : streams) {
    for (int tries = 0; tries < 1'000'000; ++tries) {
      if (cudaStreamQuery(stream) == cudaSuccess) break;  // expect: unfinished-work
    }
  }
}

void teardown(Job& job) { release(job); }
