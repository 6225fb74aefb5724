// All uploads, then all kernels, then all downloads. The extra waits hold nothing back.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  cudaDeviceSynchronize();
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) upload(c, c.stream);
  for (const Chunk& c : chunks) launch(c, c.stream);
  for (const Chunk& c : chunks) download(c, c.stream);
  for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release(job); }
