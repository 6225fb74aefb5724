// Each stage is submitted whole, with an event per chunk. The last stream follows all the others,
// so it alone is awaited.
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) {
    upload(c, uploads);
    cudaEventRecord(events[c.index], uploads);
  }
  for (const Chunk& c : chunks) {
    cudaStreamWaitEvent(kernels, events[c.index]);
    launch(c, kernels);
    cudaEventRecord(events[c.index], kernels);
  }
  for (const Chunk& c : chunks) {
    cudaStreamWaitEvent(downloads, events[c.index]);
    download(c, downloads);
  }
  cudaStreamSynchronize(downloads);
}

void teardown(Job& job) { release_stages(job); }
