// Variables, arrays and faults.
#include <cassert>

#include "scene.h"

int main(int, char** argv) { scenes().at(argv[1])(); }

__device__ int twice(int value) { return 2 * value; }

__global__ void add(int* data, int n, int value) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += value;  // the access
}

__device__ int counter = 7;
__device__ int* counter_address = &counter;
__constant__ int weights[3] = {10, 20, 30};
__managed__ int total = 1;

static __global__ void gather() { total += ++*counter_address + weights[1] + weights[2]; }

SCENE(variables) {
  total += 1;
  const int weight = 300;
  cudaMemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof weight);
  gather<<<1, 1>>>();
  int count = 0;
  cudaMemcpyFromSymbol(&count, counter, sizeof count);
  printf("%d %d", count, total);
  cudaDeviceReset();
  cudaMemcpyFromSymbol(&count, counter, sizeof count);
  printf(" %d", count);
}

SCENE(two_devices) {
  int counts[2] = {};
  gather<<<1, 1>>>();
  for (int device = 0; device < 2; ++device) {
    cudaSetDevice(device);
    cudaMemcpyFromSymbol(&counts[device], counter, sizeof(int));
  }
  printf("%d %d %d", counts[0], counts[1], total);
}

SCENE(freed_in_order) {
  int* data = nullptr;
  cudaMallocAsync(&data, sizeof(int), nullptr);
  cudaMemsetAsync(data, 0, sizeof(int));
  add<<<1, 1>>>(data, 1, 5);
  int* kept = managed<int>(1);
  cudaMemcpyAsync(kept, data, sizeof(int), cudaMemcpyDefault);
  cudaFreeAsync(data, nullptr);
  printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("%d", *kept);
}

__global__ void sample(cudaTextureObject_t texture, float* to) {
  to[0] = tex3D<float>(texture, 2.5f, 1.5f, 1.5f);
  to[1] = tex3D<float>(texture, 1.0f, 0.5f, 0.5f);
  to[2] = tex3D<float>(texture, 99, 0.5f, 0.5f);
}

SCENE(boxes) {
  float values[2][3][4];
  for (int i = 0; i < 24; ++i) (&values[0][0][0])[i] = i;
  const cudaExtent bytes{sizeof values[0][0], 3, 2};
  const cudaPitchedPtr host{values, bytes.width, 4, 3};
  cudaPitchedPtr box;
  cudaMalloc3D(&box, bytes);
  cudaMemcpy3DParms copy{nullptr, {}, host, nullptr, {}, box, bytes, cudaMemcpyHostToDevice};
  cudaMemcpy3D(&copy);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMalloc3DArray(&resource.res.array.array, &format, {4, 3, 2});
  copy = {nullptr, {}, box, resource.res.array.array, {}, {}, {4, 3, 2}, cudaMemcpyDeviceToDevice};
  cudaMemcpy3D(&copy);
  cudaTextureDesc sampling{};
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  float* seen = managed<float>(3);
  sample<<<1, 1>>>(texture, seen);

  cudaMemset3D(box, 0, {sizeof(float), 2, 2});
  copy = {nullptr, {}, box, nullptr, {}, host, bytes, cudaMemcpyDeviceToHost};
  cudaMemcpy3D(&copy);
  printf("%g %g %g, %g %g %g", seen[0], seen[1], seen[2], values[1][1][0], values[1][1][1],
         values[1][2][0]);
}

SCENE(overrun) {
  int* data = nullptr;
  cudaMalloc(&data, 1000 * sizeof(int));  // the allocation
  add<<<4, 256>>>(data, 1024, 1);
  printf("%s ", cudaGetErrorName(cudaGetLastError()));
  printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("%s", cudaGetErrorName(cudaFree(data)));
}

SCENE(freed) {
  int* data = nullptr;
  cudaMalloc(&data, 1024 * sizeof(int));  // the freed allocation
  cudaFree(data);
  add<<<1, 1>>>(data, 1, 1);
  cudaDeviceSynchronize();
}

SCENE(overrun_where_more_was) {
  int* data = nullptr;
  cudaMalloc(&data, 1024 * sizeof(int));
  cudaFree(data);
  overrun();
}

SCENE(host_reads_the_device) {
  int* data = nullptr;
  cudaMalloc(&data, sizeof(int));
  add<<<1, 1>>>(data, 1, 1);
  cudaDeviceSynchronize();
  printf("%d", *data);  // the host's access
}

SCENE(misaligned) {
  add<<<1, 1>>>(reinterpret_cast<int*>(managed<char>(8) + 1), 1, 1);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}

__global__ void insist() { assert(threadIdx.x != 3); }

SCENE(failed_assert) {
  insist<<<1, 8>>>();
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}

__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}

SCENE(stuck) {
  int* flag = nullptr;
  cudaMalloc(&flag, sizeof *flag);
  cudaMemset(flag, 0, sizeof *flag);
  await<<<1, 1>>>(flag);
  cudaDeviceSynchronize();
}

SCENE(stuck_while_all_wait) {
  int* flag = managed<int>(1);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  await<<<1, 1, 0, stream>>>(flag);
  add<<<1, 1, 0, stream>>>(flag, 1, 1);
  cudaDeviceSynchronize();
}

SCENE(waits_for_another_stream) {
  int* flag = managed<int>(1);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  await<<<1, 1, 0, streams[0]>>>(flag);
  add<<<1, 1, 0, streams[1]>>>(flag, 1, 1);
  cudaDeviceSynchronize();
}

SCENE(waits_for_the_host) {
  int* flag = managed<int>(1);
  await<<<1, 1>>>(flag);
  cudaStreamQuery(nullptr);
  cudaStreamQuery(nullptr);
  *flag = 1;
  cudaDeviceSynchronize();
}

SCENE(missing_call) {
  printf("before");
  cudaIpcCloseMemHandle(nullptr);
  printf("after");
}
