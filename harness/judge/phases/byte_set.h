#pragma once

#include <algorithm>
#include <map>

#include "model/trace/access.h"

namespace overlab::analysis {

/// A set of bytes. Runs that touch are joined, so the chunks of a buffer take the room of one.
class ByteSet {
 public:
  void add(ByteRange range) {
    auto run = first_reaching(range.begin);
    for (; run != runs_.end() && run->first <= range.end; run = runs_.erase(run)) {
      range = {std::min(range.begin, run->first), std::max(range.end, run->second)};
      size_ -= run->second - run->first;
    }
    runs_.emplace_hint(run, range.begin, range.end);
    size_ += range.size();
  }

  void add(const ByteSet& other) {
    for (const auto& [begin, end] : other) add({begin, end});
  }

  /// How many of these bytes it holds.
  std::uint64_t common(ByteRange range) const {
    std::uint64_t bytes = 0;
    for (auto run = first_reaching(range.begin); run != end() && run->first < range.end; ++run) {
      bytes += std::min(range.end, run->second) - std::max(range.begin, run->first);
    }
    return bytes;
  }

  std::uint64_t common(const ByteSet& other) const {
    if (other.runs_.size() > runs_.size()) return other.common(*this);
    std::uint64_t bytes = 0;
    for (const auto& [begin, end] : other) bytes += common({begin, end});
    return bytes;
  }

  bool contains(std::uint64_t byte) const { return common({byte, byte + 1}) > 0; }
  std::uint64_t size() const { return size_; }

  using Runs = std::map<std::uint64_t, std::uint64_t>;  ///< end by begin
  Runs::const_iterator begin() const { return runs_.begin(); }
  Runs::const_iterator end() const { return runs_.end(); }

 private:
  Runs::const_iterator first_reaching(std::uint64_t address) const {
    const auto after = runs_.upper_bound(address);
    return after != begin() && std::prev(after)->second >= address ? std::prev(after) : after;
  }

  Runs runs_;
  std::uint64_t size_ = 0;
};

}  // namespace overlab::analysis
