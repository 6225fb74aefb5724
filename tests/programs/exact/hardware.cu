// What only a GPU runs, or what measuring could spoil there. The argument names the scene.
// nvcc: -lcuda -lcublas
#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <cuda.h>

#include <cstdio>
#include <map>
#include <thread>
#include <vector>

#include "../common.h"

__global__ void fill(int count, float* data) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    data[i] = 1;
  }
}

__global__ void async_copy(const float* from) {
#if __CUDA_ARCH__ >= 800
  __shared__ float4 tile[32];
  const unsigned place = __cvta_generic_to_shared(tile + threadIdx.x);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(place),
               "l"(from + 4 * threadIdx.x));
#endif
}

/// Reads bytes 0 to 1024, writes 2048 to 2560, and adds to 4096 to 4352.
__global__ void bulk_copies(char* data) {
#if __CUDA_ARCH__ >= 900
  __shared__ float4 tile[64];
  __shared__ unsigned long long barrier;
  const unsigned place = __cvta_generic_to_shared(tile);
  const unsigned done = __cvta_generic_to_shared(&barrier);
  asm volatile(
      "{ .reg .pred ready;"
      "mbarrier.init.shared::cta.b64 [%1], 1;"
      "fence.proxy.async;"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%1], 1024;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2], 1024, [%1];"
      "again: mbarrier.try_wait.parity.shared::cta.b64 ready, [%1], 0;"
      "@!ready bra again;"
      "cp.async.bulk.global.shared::cta.bulk_group [%2 + 2048], [%0], 512;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%2 + 4096], [%0], 256;"
      "cp.async.bulk.commit_group;"
      "cp.async.bulk.wait_group 0; }" ::"r"(place),
      "r"(done), "l"(data));
#endif
}

__global__ void fetch_texture(cudaTextureObject_t texture, float* to) {
  to[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}

__global__ void whole_grid(float* data) {
  data[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  data[1000 + blockIdx.x] = data[gridDim.x - 1 - blockIdx.x];
}

__global__ void use_heap(float* data) {
  auto* own = static_cast<volatile float*>(malloc(64));
  own[0] = 1;
  data[0] = own[0];
  free(const_cast<float*>(own));
  printf("");
}

/// Sets one flag, and waits up to two seconds for another. Then it says whether that came.
__global__ void hand_over(int* mine, int* theirs, int* came) {
  atomicAdd_system(mine, 1);
  const unsigned long long start = nanoseconds();
  while (atomicAdd_system(theirs, 0) == 0 && nanoseconds() - start < 2'000'000'000) {
  }
  *came = atomicAdd_system(theirs, 0);
}

int instructions() {
  float* data = on_device();
  async_copy<<<1, 32>>>(data);
  bulk_copies<<<1, 1>>>(reinterpret_cast<char*>(data));

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {data, cudaCreateChannelDesc<float>(), 1024};
  const cudaTextureDesc reading{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  fetch_texture<<<1, 32>>>(texture, data + 1000);

  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(whole_grid), 8, 1024, arguments);
  cudaDeviceSynchronize();
  for (int index = 0; index < 2; ++index) use_heap<<<1, 1, 0, new_stream()>>>(data + index);
  return cudaDeviceSynchronize();
}

int mapped_memory() {
  cudaFree(nullptr);
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  constexpr size_t size = 2 << 20;
  CUdeviceptr address = 0;
  CUmemGenericAllocationHandle memory = 0;
  cuMemAddressReserve(&address, size, 0, 0, 0);
  cuMemCreate(&memory, size, &properties, 0);
  cuMemMap(address, size, 0, memory, 0);
  cuMemSetAccess(address, size, &access, 1);
  fill<<<1, threads>>>(1000, reinterpret_cast<float*>(address));

  std::vector<float> registered(n);
  cudaHostRegister(registered.data(), bytes, cudaHostRegisterMapped);
  fill<<<1, threads>>>(500, registered.data());
  return cudaDeviceSynchronize();
}

/// Two kernels wait for each other, and a third for the host, which sees it running meanwhile.
int waiting_kernels() {
  int* flags = reinterpret_cast<int*>(pinned());
  std::fill_n(flags, n, 0);
  const cudaStream_t one = new_stream();
  const cudaStream_t other = new_stream();
  hand_over<<<1, 1, 0, one>>>(flags, flags + 1, flags + 2);
  hand_over<<<1, 1, 0, other>>>(flags + 1, flags, flags + 3);
  cudaDeviceSynchronize();

  int* on_gpu = reinterpret_cast<int*>(on_device());
  cudaMemset(on_gpu, 0, bytes);
  cudaDeviceSynchronize();
  hand_over<<<1, 1, 0, one>>>(on_gpu, on_gpu + 1, flags + 4);
  const bool was_running = cudaStreamQuery(one) == cudaErrorNotReady;
  cudaMemcpyAsync(on_gpu + 1, flags, sizeof(int), cudaMemcpyHostToDevice, other);
  cudaDeviceSynchronize();
  // A failed call, so that the trace shows it whichever run it happens in.
  if (!was_running || flags[2] + flags[3] + flags[4] != 3) cudaSetDevice(-1);
  return 0;
}

int many_threads() {
  float* data = on_device(4);
  std::vector<std::thread> workers;
  for (int worker = 0; worker < 4; ++worker) {
    workers.emplace_back([=] {
      const cudaStream_t stream = new_stream();
      for (int turn = 1; turn <= 20; ++turn) {
        fill<<<8, threads, 0, stream>>>(1000 * turn, data + worker * n);
      }
      cudaLaunchHostFunc(
          stream, [](void*) {}, nullptr);
      while (cudaStreamQuery(stream) == cudaErrorNotReady) {
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
  return 0;
}

int reset_and_leave() {
  fill<<<8, threads>>>(1000, on_device());
  cudaDeviceReset();
  fill<<<1, 32>>>(n, on_device());
  return 0;
}

/// The second product reads the first's result on another stream, and nothing makes it wait.
int library() {
  constexpr int size = 256;
  const float one = 1;
  const float zero = 0;
  float* data = on_device(3);
  for (int step = 0; step < 2; ++step) {
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    cublasSetStream(handle, new_stream());
    const float* from = data + step * n;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, from, size, from, size,
                &zero, data + (step + 1) * n, size);
  }
  return cudaDeviceSynchronize();
}

int main(int, char** argv) {
  const std::map<std::string, int (*)()> scenes = {
      {"instructions", instructions}, {"mapped", mapped_memory},  {"waiting", waiting_kernels},
      {"threads", many_threads},      {"reset", reset_and_leave}, {"library", library}};
  return scenes.at(argv[1])();
}
