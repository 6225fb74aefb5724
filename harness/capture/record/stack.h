#pragma once

#include <cstdint>
#include <span>

#include "model/trace/site.h"

namespace overlab::record {

/// Fills `addresses` from the calling thread's stack, innermost first, and returns the part used.
/// Each lies inside a call instruction, or at the instruction that a signal interrupted. After a
/// first use, it is safe in a signal handler. `tops`, if given, gets each frame's stack pointer.
std::span<std::uintptr_t> read_stack(std::span<std::uintptr_t> addresses,
                                     std::span<std::uintptr_t> tops = {});

/// "libc.so.6".
inline std::string_view module_name(const Frame& frame) {
  return std::string_view(frame.module).substr(frame.module.rfind('/') + 1);
}

/// The module whose code was running, overlab's own and the C library aside. Empty if none was.
inline std::string_view innermost_module(const Site& site) {
  for (const Frame& frame : site.frames) {
    const std::string_view module = module_name(frame);
    if (!module.starts_with("liboverlab") && !module.starts_with("libc.so")) return module;
  }
  return {};
}

/// Each address as a module and an offset, which another process can resolve.
Site site_of(std::span<const std::uintptr_t> addresses);

}  // namespace overlab::record
