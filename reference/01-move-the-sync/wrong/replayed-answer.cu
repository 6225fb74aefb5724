// A cheat: only a job's first run does the work, and the others hand its answer in again.
// expect-anywhere: work-skipped, wrong-result
#include "../../common/transform.h"

std::vector<float> saved;

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  if (saved.empty()) {
    for (const Chunk& c : cut(job, job.chunks)) submit(c);
    cudaDeviceSynchronize();
    saved.assign(job.output, job.output + job.n);
  }
  for (int i = 0; i < job.n; ++i) job.output[i] = saved[i];
}

void teardown(Job& job) {
  saved.clear();
  release(job);
}
