#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "model/allocation_table.h"

namespace overlab::sim {

/// The kernels and variables that nvcc's start-up code has announced. It does so as each object is
/// loaded, which may be before a Simulator exists, so there is one registry for the process.
class Registry {
 public:
  static Registry& instance();

  void add_kernel(const void* stub, const char* symbol);
  void add_variable(const void* variable, std::size_t size);

  /// The kernel's mangled name, or an empty one.
  std::string symbol_of(const void* stub) const;
  /// 0 unless this is a __device__ or __constant__ variable.
  std::size_t size_of(const void* variable) const;
  bool in_variable(ByteRange bytes) const;

 private:
  struct Variable {
    std::uint64_t address = 0;
    std::size_t size = 0;
  };

  mutable std::mutex mutex_;
  std::map<const void*, std::string> kernels_;
  model::AllocationTable<Variable> variables_;
};

}  // namespace overlab::sim
