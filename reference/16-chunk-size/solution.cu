// overlab: chunk-size
#include <algorithm>
#include <vector>

#include "lab.h"

constexpr int block = 256;
constexpr int piece = 512 * 1024;  // 16 pieces of the largest job, 2 MiB each
constexpr int most_streams = 4;    // one for each of the three engines, and one to spare

float* device_in;
float* device_out;
std::vector<cudaStream_t> streams;

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_in, bytes);
  cudaMalloc(&device_out, bytes);
  streams.resize(std::min((job.n + piece - 1) / piece, most_streams));
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  for (int first = 0; first < job.n; first += piece) {
    const int count = std::min(piece, job.n - first);
    const size_t bytes = count * sizeof(float);
    cudaStream_t stream = streams[first / piece % streams.size()];
    float* in = device_in + first;
    float* out = device_out + first;

    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, stream);
    transform<<<(count + block - 1) / block, block, 0, stream>>>(in, out, count);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
