// Every few turns of any loop, a warp looks at what it has been doing. Lanes that keep polling and
// change nothing are waiting for another thread, so they rest and others run. All of it is counted
// in turns, never in the host's time, so it happens the same way on every run.
#include <cstring>
#include <utility>

#include "sim/ptx/run/block.h"

namespace overlab::ptx {
namespace {

/// Lanes that poll but also write rest only this seldom, since resting parts them from their warp.
constexpr u64 looks_between_busy_rests = 256;
constexpr u64 looks_between_hashes = 512;

/// A clock loop skips this fraction of what it has waited, so it ends under 1% late.
constexpr u64 skip_divisor = 128;
/// A loop that can also end for another reason first runs for this long.
constexpr u64 turns_before_timeout_skips = 4096;

}  // namespace

u64 hash_bytes(u64 hash, std::span<const std::byte> bytes) {
  for (std::size_t i = 0; i + sizeof(u64) <= bytes.size(); i += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, &bytes[i], sizeof word);
    hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29) + 1;
  }
  return hash;
}

u64 Warp::hash() const {
  u64 hash = hash_bytes(clock_reads, local_);
  for (const Group& group : groups_) {
    const std::array<u32, 2> place = {group.segment, group.mask};
    hash = hash_bytes(hash, std::as_bytes(std::span(place)));
    for (const Frame* frame = group.frame; frame != nullptr; frame = frame->caller) {
      hash = hash_bytes(hash, std::as_bytes(std::span(frame->registers)));
    }
  }
  return hash;
}

bool Warp::look_at_loop(Core& core) {
  turns_left_ = turns_between_looks;
  core.check_limit();
  u32 seen = std::exchange(events, 0);

  // A loop with no volatile access can spin too. Then its registers come round again.
  if (++looks_.count % looks_between_hashes == 0) {
    const u64 now = hash_bytes(hash_bytes(clock_reads + core.changes, local_),
                               std::as_bytes(std::span(core.frame->registers)));
    looks_.spinning = std::exchange(looks_.hash, now) == now;
  }
  if (looks_.spinning) seen |= polled | polled_global;

  looks_.polled_in_a_row = (seen & polled) != 0 ? looks_.polled_in_a_row + 1 : 0;
  if (looks_.polled_in_a_row < 2) return false;
  const bool busy_turn = looks_.polled_in_a_row % looks_between_busy_rests == 0;
  if ((seen & polled_global) != 0 && ((seen & changed_global) == 0 || busy_turn)) {
    core.block->waits_on_others = true;
  }
  return (seen & changed) == 0 || busy_turn;
}

void Warp::wait_on_clock(const Segment& segment, bool leaves) {
  if (leaves) {
    clock_loop_ = {};
    return;
  }
  if (clock_loop_.segment != &segment) clock_loop_ = {&segment, time.total()};
  const bool times_out =
      ++clock_loop_.turns > turns_before_timeout_skips && looks_.polled_in_a_row > 0;
  if (segment.clock_wait == ClockWait::only || times_out) {
    time.asleep += (time.total() - clock_loop_.start) / skip_divisor;
  }
}

}  // namespace overlab::ptx
