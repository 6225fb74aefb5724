// 100,000 launches of an empty kernel on four streams: what a tracer costs per call.

__global__ void nothing() {}

int main() {
  constexpr int launches = 100000;
  constexpr int stream_count = 4;
  cudaStream_t streams[stream_count];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int i = 0; i < launches; ++i) nothing<<<1, 1, 0, streams[i % stream_count]>>>();
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
