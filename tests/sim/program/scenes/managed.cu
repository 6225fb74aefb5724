// Where the pages of managed memory are. Each scene has an array of 4 MB.
#include "scene.h"

namespace {

constexpr int length = 1 << 20;
constexpr int host = cudaCpuDeviceId;

void prefetch(const int* data, int count, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const auto type = device == host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  cudaMemPrefetchAsync(data, count * sizeof(int), {type, device}, 0, stream);
#else
  cudaMemPrefetchAsync(data, count * sizeof(int), device, stream);
#endif
}

void add_one(int* data, int count, cudaStream_t stream) {
  add<<<count / 256, 256, 0, stream>>>(data, count, 1);
}

void print_sum(const int* data) {
  long sum = 0;
  for (int i = 0; i < length; ++i) sum += data[i];
  printf("%ld", sum / length);
}

}  // namespace

SCENE(pages_on_demand) {
  int* const data = managed<int>(length);
  for (int step = 0; step < 2; ++step) {
    add_one(data, length, nullptr);
    cudaDeviceSynchronize();
  }
  print_sum(data);
  add_one(data, length, nullptr);
  cudaFree(data);
}

SCENE(pages_prefetched) {
  int* const data = managed<int>(length);
  for (int first = 0; first < length; first += length / 4) {
    const cudaStream_t stream = new_stream();
    prefetch(data + first, length / 4, 0, stream);
    add_one(data + first, length / 4, stream);
    prefetch(data + first, length / 4, host, stream);
  }
  cudaDeviceSynchronize();
  print_sum(data);
}

SCENE(pages_prefetched_at_each_step) {
  int* const data = managed<int>(length);
  for (int step = 0; step < 3; ++step) {
    prefetch(data, length, 0, nullptr);
    add_one(data, length, nullptr);
  }
  prefetch(data, length, host, nullptr);
  cudaDeviceSynchronize();
  print_sum(data);
}

SCENE(pages_prefetched_on_another_stream) {
  int* const data = managed<int>(length);
  prefetch(data, length, 0, new_stream());
  add_one(data, length, new_stream());
  cudaDeviceSynchronize();
}

SCENE(pages_prefetched_before_the_host_writes) {
  int* const data = managed<int>(length);
  prefetch(data, length, 0, nullptr);
  for (int i = 0; i < length / 2; ++i) data[i] = 1;
  add_one(data, length, nullptr);
  cudaDeviceSynchronize();
}

SCENE(pages_written_to_a_file) {
  int* const data = managed<int>(length);
  cudaMemsetAsync(data, 0, length * sizeof(int));
  add_one(data, length, nullptr);
  cudaDeviceSynchronize();
  printf("%zu", fwrite(data, sizeof(int), length, tmpfile()) / length);
  add_one(data, length, nullptr);
  cudaDeviceSynchronize();
}
