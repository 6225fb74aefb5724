#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <vector>

#include "sim/ptx/host.h"
#include "sim/runtime/refusal.h"

namespace overlab::sim {

/// The bytes of one element. Refuses a format that no texture has.
std::size_t element_bytes_of(const cudaChannelFormatDesc& format);

/// A CUDA array. Its elements lie row after row in a block of device memory.
struct Array {
  std::uint64_t address = 0;
  cudaChannelFormatDesc format{};
  std::size_t element_bytes = 0;
  cudaExtent extent{};  ///< 0 in a dimension that it lacks
  unsigned flags = 0;
  int device = 0;

  std::size_t row_bytes() const { return extent.width * element_bytes; }
  std::size_t rows() const { return std::max<std::size_t>(extent.height, 1); }
  std::size_t slices() const { return std::max<std::size_t>(extent.depth, 1); }
  std::size_t bytes() const { return row_bytes() * rows() * slices(); }
  cudaPitchedPtr box() const {
    return {reinterpret_cast<void*>(address), row_bytes(), row_bytes(), rows()};
  }
};

/// Texture objects, or surface objects. They are numbered from 1.
class Textures {
 public:
  struct Object {
    ptx::Texture texture;
    cudaResourceDesc resource{};
    cudaTextureDesc sampling{};
    bool destroyed = false;
  };

  std::uint64_t add(const Object& object) {
    objects_.push_back(object);
    return objects_.size();
  }

  Object& at(std::uint64_t handle) {
    require(handle - 1 < objects_.size() && !objects_[handle - 1].destroyed);
    return objects_[handle - 1];
  }

  /// A destroyed one too, since a kernel may run long after its launch.
  std::optional<ptx::Texture> for_kernel(std::uint64_t handle) const {
    return handle - 1 < objects_.size() ? std::optional(objects_[handle - 1].texture)
                                        : std::nullopt;
  }

 private:
  std::vector<Object> objects_;
};

}  // namespace overlab::sim
