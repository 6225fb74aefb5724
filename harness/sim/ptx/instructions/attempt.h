#pragma once

#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// One lane's access at a generic address: where its bytes are, or the fault that it is.
struct Attempt {
  const Step& step;
  Core& core;
  u32 lane;
  u64 address;
  u32 bytes;
  Access access;

  /// Also adds the bytes to the footprint.
  std::byte* in_global() const;
  std::byte* on_chip(Space space) const;

  [[noreturn]] void fail_misaligned() const;

 private:
  [[noreturn]] void fail(Failure::Kind kind, const std::string& why) const;
  /// `offset` is from the start of `what`, which has `size` bytes.
  [[noreturn]] void fail_outside(s64 offset, u64 size, const char* what) const;
  [[noreturn]] void fail_unallocated() const;
};

}  // namespace overlab::ptx
