// Double buffering, joined by polling. The globals have the names of functions of the C library.
#include "../../common/transform.h"

cudaError_t err;
int step;

void setup(Job& job) { allocate(job, 2); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    submit(c);
    step += 1;
  }
  for (cudaStream_t stream : streams) {
    do {
      err = cudaStreamQuery(stream);
    } while (err == cudaErrorNotReady);
  }
}

void teardown(Job& job) { release(job); }
