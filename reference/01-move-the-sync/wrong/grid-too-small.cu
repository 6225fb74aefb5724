// A fixed grid suits a kernel that loops over its elements. This kernel does not.
// expect-anywhere: wrong-result
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    transform<<<32, block, 0, c.stream>>>(c.in, c.out, c.count);  // expect: work-skipped
    download(c, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
