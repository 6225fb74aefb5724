// overlab: event-not-device-sync
// The bus is idle for as long as the weights are being prepared. Read README.md, then the TODOs.
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* device_weights;
float* device_in;
float* device_out;
cudaStream_t weights_stream;
std::vector<cudaStream_t> streams;

int blocks_for(int threads) { return (threads + block - 1) / block; }

/// The row at which chunk c begins. Chunk c + 1 begins where it ends.
size_t start_of(const Job& job, int c) { return 1LL * job.rows * c / job.chunks; }

void setup(Job& job) {
  const size_t row_bytes = job.width * sizeof(float);
  cudaMallocHost(&job.weights, row_bytes);
  cudaMallocHost(&job.input, job.rows * row_bytes);
  cudaMallocHost(&job.output, job.rows * sizeof(float));
  cudaMalloc(&device_weights, row_bytes);
  cudaMalloc(&device_in, job.rows * row_bytes);
  cudaMalloc(&device_out, job.rows * sizeof(float));
  cudaStreamCreate(&weights_stream);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  // TODO: create an event here, and destroy it in teardown.
}

void run(const Job& job) {
  const size_t row_bytes = job.width * sizeof(float);
  cudaMemcpyAsync(device_weights, job.weights, row_bytes, cudaMemcpyHostToDevice, weights_stream);
  prepare<<<blocks_for(job.width), block, 0, weights_stream>>>(device_weights, job.width);

  // TODO: this holds back the host, and so everything below. Hold back only what needs the weights.
  cudaDeviceSynchronize();  // until the weights are ready

  for (int c = 0; c < job.chunks; ++c) {
    const size_t first = start_of(job, c);
    const int rows = start_of(job, c + 1) - first;
    float* in = device_in + first * job.width;
    float* out = device_out + first;
    cudaStream_t stream = streams[c];

    cudaMemcpyAsync(in, job.input + first * job.width, rows * row_bytes, cudaMemcpyHostToDevice,
                    stream);
    score<<<blocks_for(rows), block, 0, stream>>>(device_weights, in, out, rows, job.width);
    cudaMemcpyAsync(job.output + first, out, rows * sizeof(float), cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamDestroy(weights_stream);
  for (float* buffer : {device_weights, device_in, device_out}) cudaFree(buffer);
  for (float* buffer : {job.weights, job.input, job.output}) cudaFreeHost(buffer);
}
