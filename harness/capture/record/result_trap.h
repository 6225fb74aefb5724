#pragma once

#include <array>
#include <map>
#include <optional>

#include "capture/host/guard.h"
#include "model/trace/operation.h"

namespace overlab::record {

/// A loop on one stream uploads a pinned buffer, downloads into it, and uploads it again. Its calls
/// are the same whether it takes steps on one array or stages the pieces of a larger one. But a
/// staging buffer is emptied before it is refilled, and an array is changed bit by bit or hardly at
/// all. So two pages of it are protected for one turn of the loop, to see which the host does.
class ResultTrap {
 public:
  struct Verdict {
    std::array<ByteRange, 2> pages;  ///< which are no longer to be protected
    bool builds_on_results = false;
  };

  /// Looks at a call's operations, before their bytes are claimed.
  std::optional<Verdict> observe(const Call& call, const std::vector<Operation>& operations);
  /// The bytes are about to be freed.
  std::optional<Verdict> forget(ByteRange bytes);
  /// False if it is not on the two pages.
  bool note(const host::Touch& touch);

  /// Empty ranges while no trap is set.
  const std::array<ByteRange, 2>& pages() const { return pages_; }

 private:
  void follow(const Call& call, const Operation& copy);
  Verdict end(bool builds_on_results);

  Id stream_ = none;
  bool several_streams_ = false;
  std::map<std::uint64_t, int> uploads_;  ///< how often each of a few sources has gone up
  int traps_left_ = 8;

  std::array<ByteRange, 2> pages_{};  ///< the first and the middle one
  bool wrote_first_ = false;
  bool wrote_middle_ = false;
  bool read_middle_late_ = false;  ///< after the first was written, and before the middle was
};

}  // namespace overlab::record
