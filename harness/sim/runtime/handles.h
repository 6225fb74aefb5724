#pragma once

#include <atomic>
#include <cstdint>
#include <unordered_map>

#include "sim/runtime/refusal.h"

namespace overlab::sim {

/// A value that no handle of any type has had before, so that a stale one is always caught.
inline void* new_handle() {
  static std::atomic<std::uintptr_t> next = 0x1000;
  return reinterpret_cast<void*>(next += 16);
}

/// The live objects behind one of CUDA's handle types. An unknown handle is refused with `error`.
template <typename Handle, typename Object, cudaError_t error>
class Handles {
 public:
  Handle add(Object object) {
    const auto handle = static_cast<Handle>(new_handle());
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object& at(Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), error);
    return found->second;
  }

  Object* find(Handle handle) {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : &found->second;
  }

  void remove(Handle handle) { require(objects_.erase(handle) == 1, error); }

  void remove_on(int device) {
    std::erase_if(objects_, [&](const auto& entry) { return entry.second.device == device; });
  }

 private:
  std::unordered_map<Handle, Object> objects_;
};

}  // namespace overlab::sim
