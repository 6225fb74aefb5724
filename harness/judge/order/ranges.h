#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "model/trace/operation.h"

namespace overlab::analysis {

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
};

/// An access with more rows than this is taken as all the bytes that it spans, and as a guess.
inline constexpr std::uint32_t most_rows = 1 << 16;

inline bool is_exact(const Access& access) {
  return !access.inferred && (access.rows <= most_rows || access.pitch == access.size);
}

inline Range extent(const Access& access) {
  return {access.address, access.address + (access.rows - 1) * access.pitch + access.size};
}

void for_each_range(const Access& access, auto visit) {
  if (access.size == 0) return;
  if (access.rows > most_rows || access.pitch <= access.size) return visit(extent(access));
  for (std::uint64_t row = 0; row < access.rows; ++row) {
    const std::uint64_t begin = access.address + row * access.pitch;
    visit(Range{begin, begin + access.size});
  }
}

/// Gives every byte a value, stored once for each run of bytes that were always treated alike.
template <typename Value>
class RangeMap {
 public:
  /// Calls visit(range, value) for each run within `range`.
  void visit(Range range, auto visit) {
    const auto last = split(range.end);
    for (auto run = split(range.begin); run != last;) {
      const auto current = run++;
      visit(Range{current->first, run->first}, current->second);
    }
  }

  void assign(Range range, Value value) {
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

}  // namespace overlab::analysis
