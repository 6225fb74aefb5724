#include "capture/callbacks/driver.h"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <thread>

namespace overlab::record::driver {
namespace {

int attribute(CUdevice_attribute which, CUdevice device) {
  int value = 0;
  call("cuDeviceGetAttribute", &value, which, device);
  return value;
}

/// As nvidia-smi shows it.
std::string uuid_of(CUdevice device) {
  CUuuid uuid{};
  if (!call("cuDeviceGetUuid_v2", &uuid, device)) return {};
  std::string text = "GPU";
  for (int index = 0; index < 16; ++index) {
    if (index == 0 || (index >= 4 && index <= 10 && index % 2 == 0)) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[index]);
    text += "0123456789abcdef"[byte / 16];
    text += "0123456789abcdef"[byte % 16];
  }
  return text;
}

}  // namespace

void* find(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

std::vector<Device> devices() {
  int count = 0;
  call("cuDeviceGetCount", &count);
  std::vector<Device> found;
  for (CUdevice device = 0; device < count; ++device) {
    std::array<char, 256> name{};
    call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    found.push_back(
        {.name = name.data(),
         .uuid = uuid_of(device),
         .copy_engines = attribute(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, device),
         .concurrent_kernels = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, device) != 0,
         .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)});
  }
  return found;
}

std::optional<Id> current_device() {
  CUdevice device = 0;
  if (!call("cuCtxGetDevice", &device)) return std::nullopt;
  return static_cast<Id>(device);
}

std::optional<Id> device_of(Handle context, bool green) {
  if (green && !call("cuCtxFromGreenCtx", &context, context)) return std::nullopt;
  if (!call("cuCtxPushCurrent_v2", context)) return std::nullopt;
  const std::optional<Id> device = current_device();
  call("cuCtxPopCurrent_v2", &context);
  return device;
}

std::optional<std::pair<int, int>> priority_range() {
  int least = 0;
  int greatest = 0;
  if (!call("cuCtxGetStreamPriorityRange", &least, &greatest)) return std::nullopt;
  return std::pair(greatest, least);
}

bool loads_lazily() {
  CUmoduleLoadingMode mode = CU_MODULE_EAGER_LOADING;
  return call("cuModuleGetLoadingMode", &mode) && mode == CU_MODULE_LAZY_LOADING;
}

std::uint64_t variable_size(std::uint64_t address) {
  CUdeviceptr base = 0;
  std::size_t size = 0;
  if (!call("cuMemGetAddressRange_v2", &base, &size, CUdeviceptr{address})) return 0;
  return base + size - address;
}

void wait_for_device() { call("cuCtxSynchronize"); }

void hold_stream(Handle stream, Nanos delay) {
  const CUhostFn sleep = [](void* length) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(address_of(length)));
  };
  call("cuLaunchHostFunc", stream, sleep, reinterpret_cast<void*>(delay));
}

std::vector<Handle> graph_nodes(Handle graph) {
  std::size_t count = 0;
  call("cuGraphGetNodes", graph, static_cast<Handle*>(nullptr), &count);
  std::vector<Handle> nodes(count);
  if (count > 0 && !call("cuGraphGetNodes", graph, nodes.data(), &count)) return {};
  return nodes;
}

void** kernel_arguments(Handle node) {
  CUDA_KERNEL_NODE_PARAMS_v2 params{};
  call("cuGraphKernelNodeGetParams_v2", node, &params);
  return params.kernelParams;
}

std::string_view kernel_symbol(Handle function) {
  const char* name = nullptr;
  if (function == nullptr) return {};
  const bool known =
      call("cuFuncGetName", &name, function) || call("cuKernelGetName", &name, function);
  return known && name != nullptr ? name : "";
}

std::vector<std::size_t> parameter_sizes(Handle function) {
  std::vector<std::size_t> sizes;
  for (const char* question : {"cuFuncGetParamInfo", "cuKernelGetParamInfo"}) {
    if (function == nullptr || !sizes.empty()) break;
    std::size_t offset = 0;
    std::size_t size = 0;
    while (call(question, function, sizes.size(), &offset, &size)) sizes.push_back(size);
  }
  return sizes;
}

}  // namespace overlab::record::driver
