#pragma once

#include <dlfcn.h>

namespace overlab::sim {

/// The C library's own version of a function that the simulator stands in front of.
template <typename Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace overlab::sim
