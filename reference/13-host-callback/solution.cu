// A host function follows each chunk's download, and the one join waits for those too.
#include <vector>

#include "lab.h"

constexpr int block = 256;

std::vector<cudaStream_t> streams;  // one for each chunk
float* device_in;
float* device_out;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_in, bytes);
  cudaMalloc(&device_out, bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

/// What a host function needs to know of its chunk.
struct Landed {
  float* results;
  int count;
};

void CUDART_CB on_landing(void* data) {
  const Landed* landed = static_cast<const Landed*>(data);
  consume(landed->results, landed->count);
}

void run(const Job& job) {
  std::vector<Landed> landed(job.chunks);  // one for each chunk, alive until the join
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;

    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    transform<<<(count + block - 1) / block, block, 0, streams[c]>>>(in, out, count);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, streams[c]);
    landed[c] = {job.output + first, count};
    cudaLaunchHostFunc(streams[c], on_landing, &landed[c]);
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
