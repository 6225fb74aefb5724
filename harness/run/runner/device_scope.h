#pragma once

#include <cuda_runtime_api.h>

namespace overlab::runner {

/// Makes a device current, and then gives the solution back the one that it chose.
class DeviceScope {
 public:
  explicit DeviceScope(unsigned device) : wanted_(static_cast<int>(device)) {
    cudaGetDevice(&outer_);
    if (wanted_ != outer_) cudaSetDevice(wanted_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (wanted_ != outer_) cudaSetDevice(outer_);
  }

 private:
  int wanted_;
  int outer_ = 0;
};

}  // namespace overlab::runner
