#pragma once

#include <unordered_map>

#include "capture/record/state.h"

namespace overlab::exact {

/// A host may wait by reading a flag until a copy sets it. That is told from a read that comes too
/// soon only if the flag is not set yet at the first look. So a line's first few downloads of one
/// word start late.
class Flags {
 public:
  static constexpr Nanos delay = 40 * millisecond;

  /// Whether the call that the thread is making is such a download.
  bool may_be_next(record::Recorder& recorder, const record::Submission& next) {
    constexpr int delays_per_site = 2;
    const auto trace = recorder.lock();
    const record::Request& request = recorder.state().thread().pending.back().request;
    if (next.kind != CallKind::submit || request.payload != record::Payload::copy ||
        request.size * request.rows > sizeof(std::uint64_t)) {
      return false;
    }
    const auto target = recorder.find_allocation(request.target.address);
    return target && target->memory == Memory::pinned && ++downloads_[next.site] <= delays_per_site;
  }

 private:
  std::unordered_map<Id, std::int64_t> downloads_;  ///< by site
};

}  // namespace overlab::exact
