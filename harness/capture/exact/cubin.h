#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace overlab::exact {

struct CubinVariable {
  std::string symbol;
  bool constant = false;
  bool managed = false;
};

/// What a module's machine code says about measuring it.
struct Cubin {
  std::vector<CubinVariable> variables;
  /// The kernels that reach memory by instructions that no patch sees: through textures or tensor
  /// maps, or by launching kernels of their own.
  std::set<std::string, std::less<>> unseen_kernels;
  bool all_unseen = false;  ///< a function that any kernel may call does, or the code is unreadable

  bool can_measure(std::string_view kernel) const {
    return !all_unseen && !unseen_kernels.contains(kernel);
  }
};

/// `sees_bulk_copies` is whether the Sanitizer API at hand has patches for all of those.
Cubin read_cubin(std::string_view elf, bool sees_bulk_copies);

}  // namespace overlab::exact
