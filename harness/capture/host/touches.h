#pragma once

#include <array>

#include "capture/host/guard.h"

namespace overlab::host {

/// The touches that the recorder has not taken yet. It allocates nothing. Not thread-safe.
class Touches {
 public:
  /// Notes the calling thread's stack. True if that place has been here before: it is a loop.
  bool add(Touch::Kind kind, ByteRange bytes, pthread_t thread = pthread_self());
  std::size_t take(std::span<Touch> room);

  /// The host has touched managed memory that was on a device.
  void add_fetch(Touch::Kind kind, ByteRange bytes);

 private:
  bool add(Touch touch);
  Touch* same_place(const Touch& touch);

  std::array<Touch, 2048> touches_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  bool has_flags_ = false;  ///< the program has been seen to wait for one
};

}  // namespace overlab::host
