// overlab: partial-sums
// Each stream has a scratch buffer and a total of its own, and the host adds the totals up.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int block = 256;
constexpr int blocks = 128;
constexpr int stream_count = 4;

// The sum of one value from each thread of the block.
__device__ double block_sum(double value) {
  __shared__ double sums[block];
  sums[threadIdx.x] = value;
  for (int half = block / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  __syncthreads();
  return sums[0];
}

// Each block leaves the sum of its squares in `scratch`.
__global__ void square(const float* in, float* out, int count, double* scratch) {
  double sum = 0;
  for (int i = blockIdx.x * block + threadIdx.x; i < count; i += blocks * block) {
    const float squared = in[i] * in[i];
    out[i] = squared;
    sum += squared;
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) scratch[blockIdx.x] = sum;
}

// One block adds the blocks' sums to `total`.
__global__ void add_up(const double* scratch, double* total) {
  const double sum = block_sum(threadIdx.x < blocks ? scratch[threadIdx.x] : 0);
  if (threadIdx.x == 0) *total += sum;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s N CHUNK\n", argv[0]);
    return 2;
  }
  const int n = std::atoi(argv[1]);
  const int chunk = std::atoi(argv[2]);

  float *in, *out, *device_in, *device_out;
  cudaMallocHost(&in, n * sizeof(float));
  cudaMallocHost(&out, n * sizeof(float));
  cudaMalloc(&device_in, n * sizeof(float));
  cudaMalloc(&device_out, n * sizeof(float));
  for (int i = 0; i < n; ++i) in[i] = i % 10;
  cudaStream_t streams[stream_count];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  double *scratch, *device_totals;
  cudaMalloc(&scratch, stream_count * blocks * sizeof(double));
  cudaMalloc(&device_totals, stream_count * sizeof(double));
  cudaMemset(device_totals, 0, stream_count * sizeof(double));

  for (int first = 0, turn = 0; first < n; first += chunk, ++turn) {
    const int count = std::min(chunk, n - first);
    const size_t size = count * sizeof(float);
    const int s = turn % stream_count;
    cudaMemcpyAsync(device_in + first, in + first, size, cudaMemcpyHostToDevice, streams[s]);
    square<<<blocks, block, 0, streams[s]>>>(device_in + first, device_out + first, count,
                                             scratch + s * blocks);
    add_up<<<1, block, 0, streams[s]>>>(scratch + s * blocks, device_totals + s);
    cudaMemcpyAsync(out + first, device_out + first, size, cudaMemcpyDeviceToHost, streams[s]);
  }
  cudaDeviceSynchronize();
  double partial[stream_count];
  cudaMemcpy(partial, device_totals, sizeof partial, cudaMemcpyDeviceToHost);
  double total = 0;
  for (const double sum : partial) total += sum;

  double wanted = 0;
  for (int i = 0; i < n; ++i) wanted += in[i] * in[i];
  std::printf("the total is %.0f, and should be %.0f\n", total, wanted);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(scratch);
  cudaFree(device_totals);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(in);
  cudaFreeHost(out);
}
