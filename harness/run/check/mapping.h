#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/error.h"

namespace overlab::check {

/// Owns mapped memory.
class Mapping {
 public:
  /// In huge pages where the kernel has them: faulting small ones costs more than filling them.
  static Mapping fresh(std::size_t size) {
    Mapping mapping(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    ::madvise(mapping.data_, mapping.size_, MADV_HUGEPAGE);
    return mapping;
  }
  static Mapping view_of(int fd, std::size_t size) { return {size, PROT_READ, MAP_SHARED, fd}; }

  Mapping(Mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping() {
    if (data_ != nullptr) ::munmap(data_, size_);
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  Mapping(std::size_t size, int protection, int flags, int fd)
      : size_(std::max<std::size_t>(size, 1)) {
    data_ = ::mmap(nullptr, size_, protection, flags, fd, 0);
    if (data_ == MAP_FAILED) throw MachineError("there is not enough memory to check a solution");
  }

  void* data_ = nullptr;
  std::size_t size_;
};

}  // namespace overlab::check
