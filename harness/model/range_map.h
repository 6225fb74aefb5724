#pragma once

#include <algorithm>
#include <map>

#include "model/trace/access.h"

namespace overlab::model {

/// Gives every byte a value, stored once for each run of bytes that were always treated alike.
template <typename Value>
class RangeMap {
 public:
  /// Calls visit(range, value) for each run within `range`.
  void visit(ByteRange range, auto visit) {
    const auto last = split(range.end);
    for (auto run = split(range.begin); run != last;) {
      const auto current = run++;
      visit(ByteRange{current->first, run->first}, current->second);
    }
  }

  /// The run that holds this byte, and its value. It allocates nothing.
  std::pair<ByteRange, const Value&> at(std::uint64_t address) const {
    const auto next = runs_.upper_bound(address);
    const auto run = std::prev(next);
    return {{run->first, next == runs_.end() ? ~std::uint64_t{0} : next->first}, run->second};
  }

  /// Joins equal neighbours within `range` and at its ends.
  void join(ByteRange range) {
    auto run = runs_.lower_bound(std::max<std::uint64_t>(range.begin, 1));
    while (run != runs_.end() && run->first <= range.end) {
      run = run->second == std::prev(run)->second ? runs_.erase(run) : std::next(run);
    }
  }

  void assign(ByteRange range, Value value) {
    if (range.size() == 0) return;
    const auto last = split(range.end);
    const auto first = split(range.begin);
    runs_.erase(std::next(first), last);
    first->second = std::move(value);
  }

 private:
  auto split(std::uint64_t at) {
    const auto next = runs_.upper_bound(at);
    const auto run = std::prev(next);
    return run->first == at ? run : runs_.emplace_hint(next, at, run->second);
  }

  std::map<std::uint64_t, Value> runs_{{0, Value{}}};
};

}  // namespace overlab::model
