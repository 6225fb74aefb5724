// overlab: priorities
#include <vector>

#include "lab.h"

constexpr int block = 256;
constexpr size_t request_bytes = request_size * sizeof(float);

float* device_bulk;
float* device_request;
std::vector<cudaStream_t> streams;
cudaStream_t urgent;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  for (float** buffer : {&job.input, &job.output}) cudaMallocHost(buffer, job.n * sizeof(float));
  for (float** buffer : {&job.request, &job.reply}) cudaMallocHost(buffer, request_bytes);
  cudaMalloc(&device_bulk, job.n * sizeof(float));
  cudaMalloc(&device_request, request_bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  int least, greatest;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* data = device_bulk + first;

    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    crunch<<<(count + block - 1) / block, block, 0, streams[c]>>>(data, data, count);
    cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }

  receive(job.request);  // by now the device has a queue of bulk kernels
  cudaMemcpyAsync(device_request, job.request, request_bytes, cudaMemcpyHostToDevice, urgent);
  respond<<<request_size / block, block, 0, urgent>>>(device_request, device_request, request_size);
  cudaMemcpyAsync(job.reply, device_request, request_bytes, cudaMemcpyDeviceToHost, urgent);
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaStreamDestroy(urgent);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* buffer : {device_bulk, device_request}) cudaFree(buffer);
  for (float* buffer : {job.input, job.output, job.request, job.reply}) cudaFreeHost(buffer);
}
