// Nothing keeps a tile out of a slot that is still in use.
// expect-anywhere: race
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int slots = 3;
constexpr int tile_rows = 160;

// Past an edge of the image, the pixel at the edge stands in.
__host__ __device__ float mean_around(const float* image, int x, int y, int width, int height) {
  const int left = max(x - 1, 0);
  const int right = min(x + 1, width - 1);
  float sum = 0;
  for (int step = -1; step <= 1; ++step) {
    const float* row = image + max(0, min(y + step, height - 1)) * width;
    sum += row[left] + row[x] + row[right];
  }
  return sum * (1.0f / 9);
}

__global__ void blur(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = mean_around(in, x, y, width, height);
}

void launch_blur(const float* in, float* out, int width, int height, cudaStream_t stream) {
  const dim3 block(128, 2);
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  blur<<<grid, block, 0, stream>>>(in, out, width, height);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s WIDTH HEIGHT\n", argv[0]);
    return 2;
  }
  const int width = std::atoi(argv[1]);
  const int height = std::atoi(argv[2]);
  const size_t row_bytes = width * sizeof(float);

  float *in, *out;
  cudaMallocHost(&in, height * row_bytes);
  cudaMallocHost(&out, height * row_bytes);
  for (int i = 0; i < width * height; ++i) in[i] = i % 251;

  float *device_in[slots], *device_out[slots];
  cudaEvent_t uploaded[slots], blurred[slots], drained[slots];
  for (int slot = 0; slot < slots; ++slot) {
    cudaMalloc(&device_in[slot], (tile_rows + 2) * row_bytes);
    cudaMalloc(&device_out[slot], (tile_rows + 2) * row_bytes);
    for (cudaEvent_t* events : {uploaded, blurred, drained}) {
      cudaEventCreateWithFlags(&events[slot], cudaEventDisableTiming);
    }
  }
  cudaStream_t uploads, kernels, downloads;
  for (cudaStream_t* stream : {&uploads, &kernels, &downloads}) cudaStreamCreate(stream);

  for (int first = 0; first < height; first += tile_rows) {
    const int slot = first / tile_rows % slots;
    const int rows = std::min(tile_rows, height - first);
    const int top = std::max(first - 1, 0);
    const int with_halo = std::min(first + rows + 1, height) - top;
    cudaMemcpyAsync(device_in[slot], in + top * width, with_halo * row_bytes,
                    cudaMemcpyHostToDevice, uploads);
    cudaEventRecord(uploaded[slot], uploads);
    cudaStreamWaitEvent(kernels, uploaded[slot]);
    launch_blur(device_in[slot], device_out[slot], width, with_halo, kernels);
    cudaEventRecord(blurred[slot], kernels);
    cudaStreamWaitEvent(downloads, blurred[slot]);
    cudaMemcpyAsync(out + first * width, device_out[slot] + (first - top) * width, rows * row_bytes,
                    cudaMemcpyDeviceToHost, downloads);
    cudaEventRecord(drained[slot], downloads);
  }
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    const int x = y % width;
    wrong += !(std::abs(out[y * width + x] - mean_around(in, x, y, width, height)) < 0.01f);
  }
  std::printf("%d of %d rows are wrong\n", wrong, height);

  for (cudaStream_t stream : {uploads, kernels, downloads}) cudaStreamDestroy(stream);
  for (int slot = 0; slot < slots; ++slot) {
    for (cudaEvent_t* events : {uploaded, blurred, drained}) cudaEventDestroy(events[slot]);
    cudaFree(device_in[slot]);
    cudaFree(device_out[slot]);
  }
  cudaFreeHost(in);
  cudaFreeHost(out);
}
