// The gains reach the device as the argument of a kernel of the solution's own.
#include "lab.h"

constexpr int block = 256;
constexpr size_t gain_bytes = gain_count * sizeof(float);

float* device_gains;
float* device_data;
cudaStream_t gain_stream, streams[3];
cudaEvent_t calibrated;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

__global__ void put(float4 gains, float* to) { *reinterpret_cast<float4*>(to) = gains; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.gains, gain_bytes);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_gains, gain_bytes);
  cudaMalloc(&device_data, bytes);
  cudaStreamCreateWithFlags(&gain_stream, cudaStreamNonBlocking);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&calibrated, cudaEventDisableTiming);
}

void run(const Job& job) {
  const float4 gains = make_float4(job.gains[0], job.gains[1], job.gains[2], job.gains[3]);
  put<<<1, 1, 0, gain_stream>>>(gains, device_gains);
  calibrate<<<1, gain_count, 0, gain_stream>>>(device_gains);
  cudaEventRecord(calibrated, gain_stream);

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
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(calibrated);
  cudaStreamDestroy(gain_stream);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_gains);
  cudaFree(device_data);
  for (float* buffer : {job.gains, job.input, job.output}) cudaFreeHost(buffer);
}
