// As many small launches as the argument says, on four streams, beside a large allocation.
#include <cstdlib>

__global__ void count(float* data) { data[threadIdx.x] += 1; }

int main(int, char** argv) {
  constexpr int stream_count = 4;
  constexpr int threads = 32;
  float* data = nullptr;
  cudaMalloc(&data, 1 << 30);
  cudaStream_t streams[stream_count];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int launch = std::atoi(argv[1]); launch > 0; --launch) {
    const int stream = launch % stream_count;
    count<<<1, threads, 0, streams[stream]>>>(data + stream * threads);
  }
  return cudaDeviceSynchronize();
}
