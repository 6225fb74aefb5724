// Uploads, kernels and downloads each have the device to themselves.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, c.stream);
  cudaDeviceSynchronize();  // expect: early-sync
  for (const Chunk& c : chunks) launch(c, c.stream);
  cudaDeviceSynchronize();  // expect: early-sync
  for (const Chunk& c : chunks) download(c, c.stream);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
