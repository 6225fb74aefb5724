// It counts on the left neighbour's upload ending first.
// expect-anywhere: race
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int block = 256;
constexpr int radius = 3;

// Past either end of the array, the last element stands in.
__host__ __device__ float mean_around(const float* in, int i, int n) {
  float sum = 0;
  for (int at = i - radius; at <= i + radius; ++at) sum += in[max(0, min(at, n - 1))];
  return sum * (1.0f / (2 * radius + 1));
}

// Makes `count` of the `n` results, from `first` on.
__global__ void smooth(const float* in, float* out, int first, int count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[first + i] = mean_around(in, first + i, n);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s N CHUNK\n", argv[0]);
    return 2;
  }
  const int n = std::atoi(argv[1]);
  const int chunk = std::atoi(argv[2]);
  const int chunks = (n + chunk - 1) / chunk;

  float *in, *out, *device_in, *device_out;
  cudaMallocHost(&in, n * sizeof(float));
  cudaMallocHost(&out, n * sizeof(float));
  cudaMalloc(&device_in, n * sizeof(float));
  cudaMalloc(&device_out, n * sizeof(float));
  for (int i = 0; i < n; ++i) in[i] = i % 1000;
  std::vector<cudaStream_t> streams(chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  std::vector<cudaEvent_t> uploaded(chunks);
  for (cudaEvent_t& event : uploaded) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);

  for (int i = 0; i < chunks; ++i) {
    const int first = i * chunk;
    const int count = std::min(chunk, n - first);
    cudaMemcpyAsync(device_in + first, in + first, count * sizeof(float), cudaMemcpyHostToDevice,
                    streams[i]);
    cudaEventRecord(uploaded[i], streams[i]);
  }
  for (int i = 0; i < chunks; ++i) {
    const int first = i * chunk;
    const int count = std::min(chunk, n - first);
    if (i + 1 < chunks) cudaStreamWaitEvent(streams[i], uploaded[i + 1]);
    smooth<<<(count + block - 1) / block, block, 0, streams[i]>>>(device_in, device_out, first,
                                                                  count, n);
    cudaMemcpyAsync(out + first, device_out + first, count * sizeof(float), cudaMemcpyDeviceToHost,
                    streams[i]);
  }
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < n; i += chunk) {
    for (const int at : {i, std::min(i + chunk, n) - 1}) {
      wrong += !(std::abs(out[at] - mean_around(in, at, n)) < 0.01f);
    }
  }
  std::printf("%d of the %d results at the chunks' borders are wrong\n", wrong, 2 * chunks);

  for (cudaEvent_t event : uploaded) cudaEventDestroy(event);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(in);
  cudaFreeHost(out);
}
