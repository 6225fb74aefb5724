#include "capture/host/waits.h"

#include <algorithm>

namespace overlab::host {

void Waits::keep_old_values(ByteRange bytes) {
  if (!can_step || !old_values_.note_work(bytes)) return;
  const bool closed = pages_.closed_around(bytes.begin).size() > 0 ||
                      pages_.closed_around(bytes.end - 1).size() > 0;
  if (closed) pages_.open_briefly(bytes);
  old_values_.copy(bytes);
  if (closed) pages_.close(bytes);
}

void Waits::forget_old_values(ByteRange bytes) {
  old_values_.forget(bytes);
  for (Poll& poll : polls_) {
    if (poll.first_byte().begin - bytes.begin < bytes.size()) poll.forget_old_value();
  }
}

Poll* Waits::continued_by(const Fault& fault) {
  auto* const found =
      std::ranges::find_if(polls_, [&](const Poll& poll) { return poll.is_continued_by(fault); });
  return found != polls_.end() ? found : nullptr;
}

bool Waits::may_follow_another() const {
  constexpr int most_flags = 32;
  return std::ranges::count_if(polls_, &Poll::is_own) < most_flags;
}

Poll& Waits::begin(const Fault& fault, bool is_known) {
  std::optional<std::uint64_t> old_value;
  if (is_known && fault.load && fault.address % fault.load->bytes == 0) {
    old_value = old_values_.take({fault.address, fault.address + fault.load->bytes});
  }
  if (!old_value) {
    old_values_.forget_up_to(fault.address);
    for (Poll& poll : polls_) poll.forget_old_value();
  }
  return *std::ranges::min_element(polls_, {}, &Poll::reads) = Poll(fault, old_value);
}

void Waits::note_opening(ByteRange pages, bool own_reads_too) {
  for (Poll& poll : polls_) {
    if (own_reads_too || !poll.is_own()) poll.note_opening(pages);
  }
}

void Waits::look_again(Poll& poll) {
  const ByteRange byte = poll.first_byte();
  if (pages_.closed_around(byte.begin).size() == 0) return;  // it may be gone
  pages_.open_briefly(byte);
  poll.look_again();
  pages_.close(byte);
}

void Waits::settle() {
  for (Poll& poll : polls_) {
    if (poll.went_on_unseen()) look_again(poll);
  }
  for (const Poll& poll : polls_) {
    if (poll.was_a_wait()) end_wait_of(poll.thread());
  }
}

/// The thread's other loops were part of the same wait.
void Waits::end_wait_of(pthread_t thread) {
  for (Poll& poll : polls_) {
    poll.forget_old_value();
    if (!poll.loops() || poll.thread() != thread) continue;
    const bool changed = poll.has_changed();
    touches_.add(changed ? Touch::Kind::wait : Touch::Kind::peek, poll.first_byte(), thread);
    if (changed) old_values_.forget_up_to(poll.first_byte().begin);
    steps_left += poll.reads();
    poll = {};
  }
}

void Waits::end_own() {
  settle();
  for (Poll& poll : polls_) {
    if (poll.is_own()) poll = {};
  }
}

}  // namespace overlab::host
