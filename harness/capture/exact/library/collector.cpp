#include "capture/exact/library/collector.h"

#include <sys/mman.h>

#include <algorithm>

#include "capture/callbacks/driver.h"
#include "capture/exact/library/own_calls.h"

namespace overlab::exact {
namespace {

using record::driver::call;

constexpr unsigned block_threads = 256;
constexpr unsigned blocks_per_multiprocessor = 2;

// The table takes this share of the free memory, up to a limit. It can mark eight times its size.
constexpr std::size_t table_share = 12;
constexpr std::size_t largest_table = std::size_t{1} << 30;
constexpr std::size_t entry_size = (1 + page_words) * sizeof(Word);

}  // namespace

std::shared_ptr<Collector> Collector::make(const std::filesystem::path& kernel) {
  const OwnCalls own;
  // Allocating would otherwise end a capture that another thread has begun.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  call("cuThreadExchangeStreamCaptureMode", &mode);
  auto made = std::make_shared<Collector>();
  CUdevice device = 0;
  const bool ready = call("cuCtxGetDevice", &device) && made->load(kernel) &&
                     made->make_table(device) && made->make_ring();
  call("cuThreadExchangeStreamCaptureMode", &mode);
  return ready ? made : nullptr;
}

bool Collector::load(const std::filesystem::path& kernel) {
  CUmodule module = nullptr;
  return call("cuModuleLoad", &module, kernel.c_str()) &&
         call("cuModuleGetFunction", &kernel_, module, "overlab_collect");
}

bool Collector::make_table(CUdevice device) {
  int multiprocessors = 1;
  call("cuDeviceGetAttribute", &multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  blocks_ = multiprocessors * blocks_per_multiprocessor;

  std::size_t free = 0;
  std::size_t total = 0;
  call("cuMemGetInfo_v2", &free, &total);
  const std::size_t room = std::min(free / table_share, largest_table);
  const unsigned entries = room / entry_size / block_threads * block_threads;
  const std::size_t size = sizeof(Table) + entries * entry_size;
  CUdeviceptr memory = 0;
  CUstream stream = nullptr;
  if (entries == 0 || !call("cuMemAlloc_v2", &memory, size + table_alignment) ||
      !call("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING})) {
    return false;
  }
  table_ = (memory + table_alignment - 1) / table_alignment * table_alignment;
  const CUdeviceptr count = table_ + offsetof(Table, entries);
  return call("cuMemsetD32Async", table_, 0U, size / sizeof(unsigned), stream) &&
         call("cuMemsetD32Async", count, entries, std::size_t{1}, stream) &&
         call("cuStreamSynchronize", stream) && call("cuStreamDestroy_v2", stream);
}

bool Collector::make_ring() {
  // Shared, so that a fork does not give this process a copy in place of the pinned pages.
  void* memory =
      mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  ring_ = static_cast<Ring*>(memory);
  return call("cuMemHostRegister_v2", memory, sizeof(Ring),
              unsigned{CU_MEMHOSTREGISTER_DEVICEMAP}) &&
         call("cuMemHostGetDevicePointer_v2", &ring_on_device_, memory, 0U);
}

const void* Collector::state_of(Tags tags) const {
  return reinterpret_cast<const void*>(table_ + tags.offset());
}

bool Collector::collect(const void* stream, Tags tags, unsigned collection) const {
  const OwnCalls own;
  const void* arguments[] = {&table_, &ring_on_device_, &tags.first, &tags.count, &collection};
  return call("cuLaunchKernel", kernel_, blocks_, 1U, 1U, block_threads, 1U, 1U, 0U, stream,
              &arguments[0], static_cast<void**>(nullptr));
}

}  // namespace overlab::exact
