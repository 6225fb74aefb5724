// The kernels have streams of their own, and nothing ties them to the upload or the download.
// expect-anywhere: race
#include "../../common/problems.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  upload(job, streams[0]);
  for (int c = 0; c < job.chunks; ++c) launch(job, c);
  download(job, streams[0]);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
