// overlab: stage-streams
// A stream for each engine, and nothing that keeps a chunk in order. Read README.md, then the
// TODOs.
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* device_in;
float* device_out;
cudaStream_t uploads;
cudaStream_t kernels;
cudaStream_t downloads;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_in, bytes);
  cudaMalloc(&device_out, bytes);
  for (cudaStream_t* stream : {&uploads, &kernels, &downloads}) {
    cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  }
  // TODO: create events here, and destroy them in teardown.
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;

    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, uploads);
    // TODO: the kernel must follow this chunk's upload.
    transform<<<(count + block - 1) / block, block, 0, kernels>>>(in, out, count);
    // TODO: the download must follow this chunk's kernel.
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, downloads);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : {uploads, kernels, downloads}) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
