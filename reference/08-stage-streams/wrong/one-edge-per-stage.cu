// The edges join whole stages, so the first kernel waits for the last chunk's upload.
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, uploads);
  cudaEventRecord(events[0], uploads);
  cudaStreamWaitEvent(kernels, events[0]);  // expect: false-dependency
  for (const Chunk& c : chunks) launch(c, kernels);
  cudaEventRecord(events[1], kernels);
  cudaStreamWaitEvent(downloads, events[1]);  // expect: false-dependency
  for (const Chunk& c : chunks) download(c, downloads);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release_stages(job); }
