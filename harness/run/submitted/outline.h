#pragma once

#include <set>
#include <string>
#include <string_view>

namespace overlab::submitted {

/// What a source defines and declares, as far as that shows without compiling it.
struct Outline {
  /// Functions and variables outside any function, by the last part of their names.
  std::set<std::string> defined;
  std::set<std::string> declared;
  bool has_main = false;
  bool main_is_conditional = false;  ///< it lies within an #if
  bool has_kernels = false;          ///< it defines or launches one
  bool uses_streams = false;         ///< it names one, or copies asynchronously
};

Outline outline_of(std::string_view source);

}  // namespace overlab::submitted
