// Both waits are for the upload, so the download does not follow the kernel.
#include "../../common/stages.h"

void setup(Job& job) { allocate_stages(job); }

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, uploads);
    order(uploads, kernels);
    launch(c, kernels);
    order(uploads, downloads);
    // expect: race
    cudaMemcpyAsync(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost, downloads);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) { release_stages(job); }
