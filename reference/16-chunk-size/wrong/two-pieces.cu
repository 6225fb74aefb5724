// Half of the uploads and half of the downloads have no kernel to hide behind.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 2); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, 2)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
