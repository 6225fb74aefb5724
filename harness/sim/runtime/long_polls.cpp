#include <algorithm>
#include <vector>

#include "sim/runtime/clocks.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

constexpr std::uint64_t most_skipped = 1 << 24;
constexpr std::uint64_t skipped_in_a_row = 1 << 13;
/// For a loop that does more than ask.
constexpr Nanos most_cpu_time = 1000 * millisecond;

thread_local std::vector<const void*> asked;  ///< since the thread last got an answer
thread_local std::uint64_t skipped = 0;
thread_local Nanos cpu_at_first = 0;

}  // namespace

bool skips_query(const void* handle) {
  if (host_clocks() != HostClocks::hurried || skipped >= most_skipped) return false;
  if (this_thread().unanswered == 0) asked.clear();
  if (std::ranges::find(asked, handle) == asked.end()) {
    asked.push_back(handle);
    return false;
  }
  if (skipped == 0) cpu_at_first = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (++skipped % skipped_in_a_row != 0) return true;
  if (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_first > most_cpu_time) skipped = most_skipped;
  return false;
}

}  // namespace overlab::sim
