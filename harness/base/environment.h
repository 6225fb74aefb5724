#pragma once

#include <cstdlib>
#include <string>

namespace overlab {

/// An environment variable's value, or `otherwise` if it is not set. One that is empty is set.
inline std::string environment_value(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

}  // namespace overlab
