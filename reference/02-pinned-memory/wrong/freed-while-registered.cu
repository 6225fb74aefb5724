// The memory goes back to the C library while CUDA still holds its pages.
#include <cstdlib>

#include "../../common/transform.h"

void setup(Job& job) {
  for (float** buffer : {&job.input, &job.output}) {
    *buffer = static_cast<float*>(std::malloc(bytes_of(job)));
    cudaHostRegister(*buffer, bytes_of(job), cudaHostRegisterDefault);
  }
  allocate_device(job, job.chunks);
}

void run(const Job& job) {
  for (const Chunk& c : cut(job, job.chunks)) submit(c);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  release_device();
  for (float* buffer : {job.input, job.output}) {
    std::free(buffer);  // expect: leak
    cudaHostUnregister(buffer);
  }
}
