#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "model/trace/access.h"

namespace overlab::host {

/// What a few small buffers held when work that may write them was queued.
///
/// A loop that waits for a flag, and finds it set, looks just like a read that forgot to wait. So a
/// first read gets the old value, as it would from a slower device, and then only a wait reads on.
/// That is fair only while the host cannot know better: when in doubt, a value is forgotten.
/// It allocates nothing. Not thread-safe.
class OldValues {
 public:
  static constexpr std::size_t most_bytes = 256;

  /// Work has been queued. True if `copy` must follow, once the bytes can be read.
  bool note_work(ByteRange bytes);
  void copy(ByteRange bytes);

  /// Each byte's old value can be taken once.
  std::optional<std::uint64_t> take(ByteRange word);

  void forget(ByteRange bytes);
  /// The host has read what may be a flag, so it may know of any work that was queued before.
  void forget_up_to(std::uint64_t flag);

 private:
  struct Buffer {
    ByteRange bytes;  ///< empty in a free place
    std::uint64_t first_work = 0;
    std::uint64_t last_work = 0;
    std::bitset<most_bytes> held;
    std::array<unsigned char, most_bytes> values{};

    bool has(ByteRange part) const { return bytes.begin <= part.begin && part.end <= bytes.end; }
  };

  Buffer& place_for(ByteRange bytes);

  std::array<Buffer, 64> buffers_;
  std::uint64_t work_ = 0;  ///< counts it
};

}  // namespace overlab::host
