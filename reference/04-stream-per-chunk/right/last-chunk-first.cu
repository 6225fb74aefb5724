// Chunks are independent, so their order is free. The join is stream by stream.
#include "../../common/transform.h"

void setup(Job& job) { allocate(job, job.chunks); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (auto c = chunks.rbegin(); c != chunks.rend(); ++c) submit(*c);
  for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
}

void teardown(Job& job) { release(job); }
