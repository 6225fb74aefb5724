#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/trace/call.h"

namespace overlab::runner {

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  Memory memory = Memory::unknown;
  Id device = 0;
};

/// Sorts the ranges, and joins those of one kind of memory that touch.
inline std::vector<Range> merged(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  std::vector<Range> result;
  for (const Range& range : ranges) {
    const bool joins = !result.empty() && range.begin <= result.back().end &&
                       range.memory == result.back().memory &&
                       (range.memory != Memory::device || range.device == result.back().device);
    if (joins) {
      result.back().end = std::max(result.back().end, range.end);
    } else {
      result.push_back(range);
    }
  }
  return result;
}

}  // namespace overlab::runner
