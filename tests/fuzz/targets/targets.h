#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlab::fuzz {

/// A reader of other people's bytes, with whatever the program goes on to do with its result.
struct Target {
  std::string_view name;
  /// May throw InputError. Any other exception, a crash or a hang is a bug.
  void (*read)(std::string_view bytes);
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
};

const std::vector<Target>& targets();

}  // namespace overlab::fuzz
