// Only the input is pinned, so the host still waits for every download.
#include "../../common/transform.h"

void setup(Job& job) {
  cudaMallocHost(&job.input, bytes_of(job));
  job.output = new float[job.n];
  allocate_device(job, job.chunks);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) {
    upload(c, c.stream);
    launch(c, c.stream);
    // expect: pageable-copy
    cudaMemcpyAsync(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost, c.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  release_device();
  cudaFreeHost(job.input);
  delete[] job.output;
}
