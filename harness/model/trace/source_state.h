#pragma once

#include "model/trace/call.h"

namespace overlab {

/// An upload's source, against what the last upload from that address took. It is judged from a
/// few samples, and is kept in the `flags` of the upload's call.
enum class SourceState : std::uint8_t {
  unknown,
  changed,
  unchanged,
  /// Unchanged, but its halves look alike, so another piece of the same data would look the same.
  repetitive,
  /// It holds what was downloaded there, as the host has worked on it in place.
  updated,
};

/// For a call that made an upload.
inline SourceState source_state(const Call& call) {
  const bool known = call.flags <= static_cast<std::uint32_t>(SourceState::updated);
  return known ? static_cast<SourceState>(call.flags) : SourceState::unknown;
}

}  // namespace overlab
