// overlab: pipeline
#include <vector>

#include "lab.h"

constexpr int block = 256;
constexpr size_t gain_bytes = gain_count * sizeof(float);

float* device_gains;
float* device_data;
cudaStream_t gains_stream;
cudaEvent_t calibrated;
std::vector<cudaStream_t> streams;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.gains, gain_bytes);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_gains, gain_bytes);
  cudaMalloc(&device_data, bytes);
  cudaEventCreateWithFlags(&calibrated, cudaEventDisableTiming);
  cudaStreamCreateWithFlags(&gains_stream, cudaStreamNonBlocking);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
}

void run(const Job& job) {
  cudaMemcpyAsync(device_gains, job.gains, gain_bytes, cudaMemcpyHostToDevice, gains_stream);
  calibrate<<<1, gain_count, 0, gains_stream>>>(device_gains);
  cudaEventRecord(calibrated, gains_stream);

  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    const int blocks = (count + block - 1) / block;
    float* data = device_data + first;

    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    cudaStreamWaitEvent(streams[c], calibrated);
    amplify<<<blocks, block, 0, streams[c]>>>(device_gains, data, data, count);
    cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamDestroy(gains_stream);
  cudaEventDestroy(calibrated);
  cudaFree(device_gains);
  cudaFree(device_data);
  for (float* buffer : {job.gains, job.input, job.output}) cudaFreeHost(buffer);
}
