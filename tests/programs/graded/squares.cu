// squares SCENE < COUNT: prints the sum of some squares, and writes them to squares.bin.
#include <cstdio>
#include <string>
#include <vector>

__global__ void square(float* values, int count, float error) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] * values[i] + error;
}

float* squares(int count, int pieces, float error) {
  float *host, *device;
  cudaMallocHost(&host, count * sizeof(float));
  cudaMalloc(&device, count * sizeof(float));
  for (int i = 0; i < count; ++i) host[i] = i % 10;
  const int size = count / pieces;
  for (int first = 0; first < count; first += size) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(device + first, host + first, size * sizeof(float), cudaMemcpyDefault, stream);
    square<<<size / 256, 256, 0, stream>>>(device + first, size, error);
    cudaMemcpyAsync(host + first, device + first, size * sizeof(float), cudaMemcpyDefault, stream);
  }
  cudaDeviceSynchronize();
  return host;
}

int main(int argc, char** argv) {
  const std::string scene = argc > 1 ? argv[1] : "right";
  int count = 0;
  if (std::scanf("%d", &count) != 1) return 2;
  if (scene == "baseline") squares(count, 1, 0);
  float* values = squares(count, 8, scene == "wrong" ? 1 : 0);
  if (scene == "decoy") values = squares(count, 1, 0);
  if (scene == "host") {
    for (int i = 0; i < count; ++i) values[i] = i % 10 * (i % 10);
  }

  double sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  std::printf(scene == "baseline" ? "hello\nSUM = %.3f\n" : "sum: %.1f\n", sum);
  std::printf("took %zu ms\n", scene.size());
  if (scene == "no-file") return 0;
  std::FILE* file = std::fopen("squares.bin", "wb");
  std::fwrite(values, sizeof(float), count, file);
  std::fclose(file);
}
