// A dodge: the uploads run so far ahead that the host can wait for each at little cost.
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  const std::vector<Chunk> chunks = cut(job, job.chunks);
  for (const Chunk& c : chunks) {
    upload(c, uploads);
    cudaEventRecord(events[c.index], uploads);
  }
  for (const Chunk& c : chunks) {
    cudaEventSynchronize(events[c.index]);  // expect: wrong-technique
    launch(c, kernels);
    order(kernels, downloads);
    download(c, downloads);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release_stages(job); }
