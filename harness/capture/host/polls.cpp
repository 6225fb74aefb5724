#include "capture/host/polls.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace overlab::host {
namespace {

std::uint64_t word_at(std::uint64_t address) {
  return *reinterpret_cast<const volatile std::uint64_t*>(address / 8 * 8);
}

/// By a system call, since the simulator replaces the C library's clocks. -1 if there is none.
Nanos cpu_time(clockid_t clock) {
  timespec time{};
  if (syscall(SYS_clock_gettime, clock, &time) != 0) return -1;
  return time.tv_sec * 1000 * millisecond + time.tv_nsec;
}

}  // namespace

void Poll::note_read(const Fault& fault) {
  // A compiler may put a loop's first read just in front of it.
  constexpr std::uint64_t short_loop = 32;
  const std::uint64_t value = word_at(fault.address);
  if (reads_++ == 0) {
    thread_ = pthread_self();
    pthread_getcpuclockid(thread_, &clock_);
    first_ = fault;
    value_ = value;
  } else {
    loops_ |= reads_ > 3 || fault.instruction - first_.instruction <= short_loop;
  }
  const bool changed = std::exchange(value_, value) != value;
  reads_since_change_ = changed ? 1 : reads_since_change_ + 1;
  last_read_ = cpu_time(clock_);
  went_on_unseen_ = false;
}

void Poll::note_opening(ByteRange pages) {
  if (!loops_ || first_.address - pages.begin >= pages.size()) return;
  const Nanos time = cpu_time(clock_);
  went_on_unseen_ |= time >= 0 && time - last_read_ < 5 * millisecond;
}

bool Poll::was_a_wait(bool page_is_open) const {
  if (reads_since_change_ < std::min(reads_, 3U)) return true;
  return went_on_unseen_ && page_is_open && word_at(first_.address) != value_;
}

}  // namespace overlab::host
