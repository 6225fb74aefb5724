#pragma once

#include <optional>

#include "judge/order/window.h"

// Which bytes of which buffer a race is about.
namespace overlab::analysis {

struct Buffer {
  ByteRange bytes;
  Id site = none;        ///< of its allocation
  std::string variable;  ///< or else its name
};

/// Two accesses that meet, one of them writing.
struct Clash {
  const Access* first = nullptr;
  const Access* second = nullptr;
  ByteRange bytes;  ///< that both touch; only the first, if either has gaps
  std::optional<Buffer> buffer;
};

/// Nothing unless both sides are operations whose bytes are known.
std::optional<Clash> clash_of(const Window& window, const Need& need);

/// A kernel that keeps to the piece of a buffer that is copied for it, but for one end.
struct Overrun {
  Id kernel = none;  ///< a node
  bool writes = false;
  bool past_the_end = true;  ///< or before the start
  bool into_another_stream = true;
  std::uint64_t bytes = 0;
  std::uint8_t element = 0;
  Id copy = none;  ///< the operation that copies its segment
};

/// Whether that is why the two sides meet.
std::optional<Overrun> overrun_behind(const Window& window, const Need& need, const Clash& clash);

}  // namespace overlab::analysis
