#pragma once

#include <cuda.h>

#include <filesystem>
#include <memory>

#include "capture/exact/table.h"

namespace overlab::exact {

/// One context's table, its ring, and the kernel between them. They go when the context does, but
/// for the ring, which can still be read.
class Collector {
 public:
  /// In the thread's current context. Null if the device has no room, or refuses the kernel.
  static std::shared_ptr<Collector> make(const std::filesystem::path& kernel);

  Ring& ring() const { return *ring_; }
  /// What the patches of the launch with these tags are to be given.
  const void* state_of(Tags tags) const;
  /// Queues the kernel that sends these launches' bytes to the ring. Returns whether CUDA took it.
  bool collect(const void* stream, Tags tags, unsigned collection) const;

 private:
  bool load(const std::filesystem::path& kernel);
  bool make_table(CUdevice device);
  bool make_ring();

  CUfunction kernel_ = nullptr;
  unsigned blocks_ = 0;
  CUdeviceptr table_ = 0;
  Ring* ring_ = nullptr;
  CUdeviceptr ring_on_device_ = 0;
};

}  // namespace overlab::exact
