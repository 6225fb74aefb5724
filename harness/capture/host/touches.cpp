#include "capture/host/touches.h"

#include <algorithm>

#include "capture/record/stack.h"

namespace overlab::host {
namespace {

/// A loop with more places than this that touch busy bytes is not known as one.
constexpr std::size_t most_compared = 64;

bool extend(Touch& touch, ByteRange bytes) {
  if (bytes.size() != touch.first.size() || bytes.begin < touch.first.end) return false;
  if (touch.count == 1) touch.step = bytes.begin - touch.first.begin;
  if (bytes.begin != touch.first.begin + touch.count * touch.step) return false;
  ++touch.count;
  return true;
}

}  // namespace

Touch* Touches::same_place(const Touch& touch) {
  for (std::size_t index = end_; index-- > first_ && end_ - index <= most_compared;) {
    Touch& earlier = touches_[index];
    if (earlier.thread != touch.thread || earlier.fetches != touch.fetches) continue;
    if (earlier.kind == Touch::Kind::wait || earlier.kind == Touch::Kind::peek) break;
    if (earlier.kind == touch.kind && earlier.stack == touch.stack) return &earlier;
  }
  return nullptr;
}

bool Touches::add(Touch::Kind kind, ByteRange bytes, pthread_t thread) {
  return add({.kind = kind, .thread = thread, .first = bytes});
}

void Touches::add_fetch(Touch::Kind kind, ByteRange bytes) {
  add({.kind = kind, .thread = pthread_self(), .first = bytes, .fetches = true});
}

bool Touches::add(Touch touch) {
  record::read_stack(touch.stack);
  Touch* const earlier = same_place(touch);
  has_flags_ |= touch.kind == Touch::Kind::wait;
  // A read in between may have been of a flag, and then what follows it must stay behind it.
  const bool may_extend = earlier != nullptr && (!has_flags_ || earlier == &touches_[end_ - 1]);
  if (may_extend && extend(*earlier, touch.first)) return true;
  // One loop must leave room for the places that come after it.
  const std::size_t room = earlier != nullptr ? touches_.size() / 2 : touches_.size();
  if (end_ >= room) return true;
  touches_[end_++] = touch;
  return earlier != nullptr;
}

std::size_t Touches::take(std::span<Touch> room) {
  const std::size_t count = std::min(room.size(), end_ - first_);
  std::copy_n(touches_.begin() + first_, count, room.begin());
  first_ += count;
  if (first_ == end_) first_ = end_ = 0;
  return count;
}

}  // namespace overlab::host
