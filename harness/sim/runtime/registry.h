#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/ptx/module.h"

namespace overlab::sim {

/// The device code of one source file, or of all those that were linked with -rdc.
class Binary {
 public:
  /// A __managed__ variable, and the pointer through which the host's code reaches it.
  struct Managed {
    std::string name;
    void** pointer = nullptr;
  };

  /// `wrapper` is what nvcc's start-up code hands over.
  explicit Binary(const void* wrapper) : wrapper_(wrapper) {}

  /// Read at its first use, under the runtime's lock. Throws Unsupported.
  const ptx::Module& module();
  /// Its PTX. Throws InputError.
  std::vector<std::string> texts() const;

  /// The architecture that `module` was compiled for: 75 for compute_75.
  int architecture() const { return architecture_; }

  std::vector<Managed> managed;

 private:
  const void* wrapper_;
  std::optional<ptx::Module> module_;
  int architecture_ = 0;
};

/// A kernel or a variable, by its mangled name.
struct Symbol {
  Binary* binary = nullptr;  ///< null for an address that is none
  std::string name;
};

/// The kernels and variables that nvcc's start-up code has announced. It does so as each object is
/// loaded, which may be before a Simulator exists, so there is one registry for the process.
class Registry {
 public:
  static Registry& instance();

  void add_kernel(const void* stub, Symbol symbol);
  void add_variable(const void* stand_in, Symbol symbol);

  Symbol kernel(const void* stub) const;
  /// The host's code names a __device__ or __constant__ variable by a stand-in of its own.
  Symbol variable(const void* stand_in) const;

 private:
  mutable std::mutex mutex_;
  std::map<const void*, Symbol> kernels_;
  std::map<const void*, Symbol> variables_;
};

}  // namespace overlab::sim
