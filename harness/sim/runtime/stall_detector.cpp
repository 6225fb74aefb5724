#include "sim/runtime/stall_detector.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/descriptor.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

/// Without /proc, a thread that uses no CPU is taken to be blocked.
bool is_blocked(pid_t thread) {
  const std::string path = "/proc/self/task/" + std::to_string(thread) + "/stat";
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 64> start{};  // "pid (name) state ...", and a name has at most 15 letters
  if (!file || read(file.get(), start.data(), start.size() - 1) <= 0) return true;
  const std::string_view text = start.data();
  return text.substr(text.rfind(')') + 1).starts_with(" S");
}

}  // namespace

StallDetector::Stall StallDetector::look() {
  Stall stall;
  threads_.clear();
  visit_threads([&](const HostThread& thread) {
    const std::uint64_t changes = thread.scope_changes;
    const HostThread::Doing doing = thread.doing;
    if (doing == HostThread::Doing::nothing) return;
    State& state = threads_.emplace_back(Seen{thread.number, thread.reached}).state;
    const Nanos cpu = read_clock(thread.cpu_clock);
    const auto [found, added] = samples_.try_emplace(thread.number);
    Sample& sample = found->second;
    const std::uint64_t naps = thread.naps;
    sample.fewest_naps = added ? naps : std::min(sample.fewest_naps, naps);
    if (thread.unanswered > 0) state = State::polling;
    if (naps >= sample.fewest_naps + 2) state = State::napping;
    if (added || sample.scope_changes != changes || doing != HostThread::Doing::own_code) {
      sample = {changes, cpu, cpu, sample.fewest_naps};
      return;
    }
    // A loop that naps by means of its own uses little CPU, but some.
    const bool idle = cpu - std::exchange(sample.cpu_at_last, cpu) < 100 * microsecond;
    const bool sleeps = idle && is_blocked(thread.system_id);
    if (thread.scope_changes != changes) return;  // it moved on while we looked
    if (cpu - sample.cpu_at_first > long_spin) state = State::spinning;
    if (sleeps) state = State::blocked;
    stall.spinning = std::max(stall.spinning, cpu - sample.cpu_at_first);
  });
  const auto blocked = std::ranges::count(threads_, State::blocked, &Seen::state);
  stall.asleep = blocked > 0 && blocked == std::ssize(threads_);
  return stall;
}

}  // namespace overlab::sim
