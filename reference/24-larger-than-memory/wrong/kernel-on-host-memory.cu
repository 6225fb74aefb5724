// It allocates nothing on the device, since the kernel works on the host's arrays.
// expect-anywhere: wrong-technique
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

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
  launch_blur(in, out, width, height, nullptr);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    const int x = y % width;
    wrong += !(std::abs(out[y * width + x] - mean_around(in, x, y, width, height)) < 0.01f);
  }
  std::printf("%d of %d rows are wrong\n", wrong, height);

  cudaFreeHost(in);
  cudaFreeHost(out);
}
