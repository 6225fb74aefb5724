// overlab: pipeline
// A correct CUDA program, written with no thought of streams. README.md says what to make of it.
#include <cstdlib>

#include "lab.h"

constexpr int block = 256;
constexpr size_t gain_bytes = gain_count * sizeof(float);

float* device_gains;
float* device_data;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  // TODO: memory that the copy engines can use, and the streams and events that you need.
  job.gains = static_cast<float*>(std::malloc(gain_bytes));
  job.input = static_cast<float*>(std::malloc(bytes));
  job.output = static_cast<float*>(std::malloc(bytes));
  cudaMalloc(&device_gains, gain_bytes);
  cudaMalloc(&device_data, bytes);
}

void run(const Job& job) {
  // TODO: keep the order that the data needs, and no other.
  cudaMemcpyAsync(device_gains, job.gains, gain_bytes, cudaMemcpyHostToDevice);
  calibrate<<<1, gain_count>>>(device_gains);

  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    const int blocks = (count + block - 1) / block;
    float* data = device_data + first;

    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice);
    amplify<<<blocks, block>>>(device_gains, data, data, count);
    cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
  }
}

void teardown(Job& job) {
  cudaFree(device_gains);
  cudaFree(device_data);
  for (float* buffer : {job.gains, job.input, job.output}) std::free(buffer);
}
