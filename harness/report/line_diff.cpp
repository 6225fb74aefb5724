// Myers's algorithm. A path through the two texts is on diagonal k when it has passed k more lines
// of the old one than of the new. Round d finds how far each diagonal gets with d edits.
#include "report/line_diff.h"

#include <algorithm>
#include <span>

namespace overlab::report {
namespace {

constexpr int most_edits = 1000;

using Lines = std::span<const std::string>;

/// By round, and then by (diagonal + round) / 2: the old lines that have been passed.
using Reach = std::vector<std::vector<int>>;

/// Where a path enters a diagonal: after a new line, or after dropping an old one.
struct Entry {
  int old_line = 0;
  int from_diagonal = 0;
};

Entry enter(const Reach& reach, int round, int diagonal) {
  if (round == 0) return {};
  const auto earlier = [&](int other) { return reach[round - 1][(other + round - 1) / 2]; };
  if (diagonal == -round || (diagonal != round && earlier(diagonal - 1) < earlier(diagonal + 1))) {
    return {earlier(diagonal + 1), diagonal + 1};
  }
  return {earlier(diagonal - 1) + 1, diagonal - 1};
}

/// Empty when it takes too many edits.
Reach search_edits(Lines before, Lines after) {
  Reach reach;
  for (int round = 0; round <= most_edits; ++round) {
    reach.emplace_back();
    for (int diagonal = -round; diagonal <= round; diagonal += 2) {
      int line = enter(reach, round, diagonal).old_line;
      while (line < std::ssize(before) && line - diagonal < std::ssize(after) &&
             before[line] == after[line - diagonal]) {
        ++line;
      }
      reach.back().push_back(line);
      if (line == std::ssize(before) && line - diagonal == std::ssize(after)) return reach;
    }
  }
  return {};
}

}  // namespace

std::vector<int> match_lines(const std::vector<std::string>& before,
                             const std::vector<std::string>& after) {
  std::vector<int> matches(after.size(), -1);
  const Reach reach = search_edits(before, after);
  if (reach.empty()) {
    const std::size_t shorter = std::min(before.size(), after.size());
    std::size_t start = 0;
    for (; start < shorter && before[start] == after[start]; ++start) matches[start] = start;
    for (std::size_t back = 1; start + back <= shorter; ++back) {
      if (before[before.size() - back] != after[after.size() - back]) break;
      matches[after.size() - back] = before.size() - back;
    }
    return matches;
  }
  int diagonal = std::ssize(before) - std::ssize(after);
  for (int round = std::ssize(reach) - 1; round >= 0; --round) {
    const Entry entry = enter(reach, round, diagonal);
    const int end = reach[round][(diagonal + round) / 2];
    for (int line = entry.old_line; line < end; ++line) matches[line - diagonal] = line;
    diagonal = entry.from_diagonal;
  }
  return matches;
}

}  // namespace overlab::report
