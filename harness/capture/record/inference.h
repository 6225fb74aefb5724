#pragma once

#include <functional>
#include <unordered_map>

#include "capture/record/recorder.h"

namespace overlab::record {

/// "scale<float>" for _Z5scaleIfEvPT_i. A name that is not mangled stays as it is.
std::string kernel_name(std::string_view symbol);

/// Guesses a kernel's bytes from its arguments. Not thread-safe.
class Inference {
 public:
  /// The size of each parameter of the kernel at hand; empty when CUDA does not say.
  using Sizes = std::function<std::vector<std::size_t>()>;

  /// Each pointer into an allocation gives an access, from there to the allocation's end. The
  /// mangled name tells which arguments are pointers, and which of those are to const. Structs,
  /// and all the arguments of a kernel with a C name, are searched if their sizes are known.
  Work describe(const Launch& launch, const Sizes& sizes, const Recorder& recorder);

 private:
  struct Parameter {
    std::size_t words = 0;  ///< that may hold a pointer
    bool write = true;
    std::uint8_t element = 1;
  };
  struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
  };

  static Kernel learn(std::string_view symbol, const std::vector<std::size_t>& sizes);

  std::unordered_map<std::string, Kernel> kernels_;
};

}  // namespace overlab::record
