// overlab: stage-streams
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* device_in;
float* device_out;
cudaStream_t uploads;
cudaStream_t kernels;
cudaStream_t downloads;
cudaEvent_t uploaded;
cudaEvent_t computed;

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
  cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
  cudaEventCreateWithFlags(&computed, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;

    // A wait binds to the record before it, so the next chunk can record the same events again.
    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, uploads);
    cudaEventRecord(uploaded, uploads);
    cudaStreamWaitEvent(kernels, uploaded);
    transform<<<(count + block - 1) / block, block, 0, kernels>>>(in, out, count);
    cudaEventRecord(computed, kernels);
    cudaStreamWaitEvent(downloads, computed);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, downloads);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(uploaded);
  cudaEventDestroy(computed);
  for (cudaStream_t stream : {uploads, kernels, downloads}) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
