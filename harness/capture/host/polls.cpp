#include "capture/host/polls.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace overlab::host {
namespace {

/// This many reads are a loop, wherever they are made.
constexpr std::uint32_t reads_of_a_loop = 4;

/// By a system call, since the simulator replaces the C library's clocks. -1 if there is none.
Nanos cpu_time(clockid_t clock) {
  timespec time{};
  if (syscall(SYS_clock_gettime, clock, &time) != 0) return -1;
  return time.tv_sec * 1000 * millisecond + time.tv_nsec;
}

}  // namespace

Poll::Poll(const Fault& first, std::optional<std::uint64_t> old_value)
    : thread_(pthread_self()), first_(first), old_value_(old_value) {
  pthread_getcpuclockid(thread_, &clock_);
}

/// Where the load's size is not known, the whole word around it.
std::uint64_t Poll::value_now() const {
  const std::uint64_t offset = first_.address % 8;
  const auto word = *reinterpret_cast<const volatile std::uint64_t*>(first_.address - offset);
  if (!first_.load) return word;
  const int unused = 64 - 8 * first_.load->bytes;
  return word >> 8 * offset << unused >> unused;
}

std::optional<std::uint64_t> Poll::note_read(const Fault& fault) {
  // A compiler may put a loop's first read just in front of it.
  constexpr std::uint64_t short_loop = 32;
  const bool is_alike = fault.load && first_.load && fault.load->bytes == first_.load->bytes;
  if (++reads_ > reads_of_a_loop || !is_alike) old_value_.reset();
  const std::uint64_t value = old_value_ ? *old_value_ : value_now();
  if (reads_ == 1) {
    value_ = value;
  } else {
    loops_ |= reads_ >= reads_of_a_loop || fault.instruction - first_.instruction <= short_loop;
  }
  const bool changed = std::exchange(value_, value) != value;
  reads_since_change_ = changed ? 1 : reads_since_change_ + 1;
  last_read_ = cpu_time(clock_);
  went_on_unseen_ = changed_unseen_ = false;
  return old_value_;
}

void Poll::note_opening(ByteRange pages) {
  if (!loops_ || first_.address - pages.begin >= pages.size()) return;
  const Nanos time = cpu_time(clock_);
  went_on_unseen_ |= time >= 0 && time - last_read_ < 5 * millisecond;
}

void Poll::look_again() { changed_unseen_ = value_now() != value_; }

bool Poll::was_a_wait() const {
  return loops_ && (changed_unseen_ || reads_since_change_ < std::min(reads_, 3U));
}

}  // namespace overlab::host
