#include "run/check/time_limit.h"

#include <ctime>

namespace overlab::check {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr double longest_stretch = 8;
/// An idle machine does not give quite all of a core either.
constexpr double as_good_as_idle = 0.75;

std::chrono::duration<double> thread_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double share_over(Clock::duration length) {
  const Clock::time_point start = Clock::now();
  const auto before = thread_time();
  while (Clock::now() < start + length) {
  }
  return (thread_time() - before) / (Clock::now() - start);
}

}  // namespace

void TimeLimit::add_look(double share) {
  ++looks_;
  share_sum_ += share;
}

bool TimeLimit::overloaded() const { return share_sum_ * longest_stretch < looks_; }

TimeLimit::Duration TimeLimit::allowed() const {
  const double stretch = overloaded() ? longest_stretch : looks_ / share_sum_;
  return std::chrono::duration_cast<Duration>(nominal_ * stretch);
}

double free_share_of_a_core() {
  // A solution that was just paused may have many threads, and they take a while to stop.
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (share_over(100ms) >= as_good_as_idle) return 1;
  }
  const double share = share_over(300ms);
  return share >= as_good_as_idle ? 1 : share;
}

}  // namespace overlab::check
