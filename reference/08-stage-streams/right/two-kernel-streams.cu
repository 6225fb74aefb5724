// A stage may have more than one stream.
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    cudaStream_t compute = c.index % 2 == 0 ? kernels : streams[3];
    upload(c, uploads);
    order(uploads, compute);
    launch(c, compute);
    order(compute, downloads);
    download(c, downloads);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release_stages(job); }
