// A correct program that uses the driver API alone.
// nvcc: -cudart none -x c++ -lcuda
#include <cuda.h>

constexpr const char* ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry store_one(.param .u64 target) {
  .reg .u64 address;
  ld.param.u64 address, [target];
  st.u32 [address], 1;
  ret;
})";

int main() {
  constexpr size_t bytes = 1 << 20;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoadData(&module, ptx);
  cuModuleGetFunction(&kernel, module, "store_one");

  CUdeviceptr device;
  void* host;
  CUstream stream;
  cuMemAlloc(&device, bytes);
  cuMemAllocHost(&host, bytes);
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);

  void* arguments[] = {&device};
  cuMemcpyHtoDAsync(device, host, bytes, stream);
  cuMemsetD32Async(device, 0, 16, stream);
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  cuMemcpyDtoHAsync(host, device, bytes, stream);
  cuStreamSynchronize(stream);
  return *static_cast<int*>(host) == 1 ? 0 : 1;
}
