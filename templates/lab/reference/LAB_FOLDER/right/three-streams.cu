// overlab: LAB_NAME
// Three streams keep the three engines busy.
#include <vector>

#include "lab.h"

float *device_left, *device_right, *device_out;
std::vector<cudaStream_t> streams;

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  for (float** host : {&job.left, &job.right, &job.output}) cudaMallocHost(host, bytes);
  for (float** device : {&device_left, &device_right, &device_out}) cudaMalloc(device, bytes);
  streams.resize(3);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int at = 1LL * job.n * c / job.chunks;
    const int count = 1LL * job.n * (c + 1) / job.chunks - at;
    const size_t bytes = count * sizeof(float);
    float *left = device_left + at, *right = device_right + at, *out = device_out + at;
    const cudaStream_t stream = streams[c % 3];

    cudaMemcpyAsync(left, job.left + at, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(right, job.right + at, bytes, cudaMemcpyHostToDevice, stream);
    blend<<<(count + 255) / 256, 256, 0, stream>>>(left, right, out, count);
    cudaMemcpyAsync(job.output + at, out, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* host : {job.left, job.right, job.output}) cudaFreeHost(host);
  for (float* device : {device_left, device_right, device_out}) cudaFree(device);
}
