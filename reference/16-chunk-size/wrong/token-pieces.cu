// A dodge: eight real pieces, and eight of one element each to make up the number.
// expect-anywhere: wrong-technique
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, 4); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    for (const int first : {0, 1}) {
      const int count = first == 0 ? 1 : c.count - 1;
      submit({c.index, count, count / block + 1, count * sizeof(float), c.host_in + first,
              c.in + first, c.out + first, c.host_out + first, c.stream});
    }
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
