// overlab: missing-edge
// When this gives the right output, it is by luck. Read README.md.
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* device_in;
float* device_decoded;
float* device_labels;
std::vector<cudaStream_t> streams;
cudaStream_t classifier;
cudaEvent_t decoded_ready;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  for (float** buffer : {&job.input, &job.decoded, &job.labels}) cudaMallocHost(buffer, bytes);
  for (float** buffer : {&device_in, &device_decoded, &device_labels}) cudaMalloc(buffer, bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaStreamCreate(&classifier);
  cudaEventCreateWithFlags(&decoded_ready, cudaEventDisableTiming);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    const int blocks = (count + block - 1) / block;
    float* in = device_in + first;
    float* decoded = device_decoded + first;
    float* labels = device_labels + first;

    // TODO: for each operation, find what writes the bytes that it reads. What keeps it after that?
    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    decode<<<blocks, block, 0, streams[c]>>>(in, decoded, count);
    cudaEventRecord(decoded_ready, streams[c]);

    cudaStreamWaitEvent(classifier, decoded_ready);
    classify<<<blocks, block, 0, classifier>>>(decoded, labels, count);

    cudaMemcpyAsync(job.decoded + first, decoded, bytes, cudaMemcpyDeviceToHost, streams[c]);
    cudaMemcpyAsync(job.labels + first, labels, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  cudaEventDestroy(decoded_ready);
  cudaStreamDestroy(classifier);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* buffer : {device_in, device_decoded, device_labels}) cudaFree(buffer);
  for (float* buffer : {job.input, job.decoded, job.labels}) cudaFreeHost(buffer);
}
