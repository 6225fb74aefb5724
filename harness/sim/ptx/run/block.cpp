#include "sim/ptx/run/block.h"

#include <algorithm>
#include <utility>

namespace overlab::ptx {

Block::Block(const Grid& grid) : shared_(round_up(grid.shared_bytes, sizeof(u64))) {
  for (u32 warp = 0; warp < grid.warps_per_block; ++warp) warps_.emplace_back(warp);
}

void Block::start(const Grid& grid, u64 number) {
  index_ = grid.block_index(number);
  for (u32 axis = 0; axis < 3; ++axis) bank_[ctaid_x + axis].lanes.fill(index_[axis]);
  bank_[sm_id].lanes.fill(number % grid.launch.multiprocessors);
  std::ranges::fill(shared_, std::byte{0});
  for (Warp& warp : warps_) warp.reset();
  live_ = runnable_ = low_bits(warps_.size());
  if (std::exchange(used_barriers_, false)) barriers_ = {};
  waits_on_others = false;
  if (repeats_.changes != Repeats().changes) repeats_ = {};
}

void Block::enter(Core& core) {
  core.block = this;
  core.bind(Bank::block, bank_.data());
  core.shared = std::span(shared_).first(core.grid.shared_bytes);
}

bool Block::run(Core& core) {
  enter(core);
  while (live_ != 0) {
    if (runnable_ == 0) {
      warps_[first_lane(live_)].fail_here(
          core, {.kind = Failure::Kind::stuck,
                 .message = "waits at a barrier that the threads it needs never reach"});
    }
    const u64 global_reads = core.counters.sectors_read + core.counters.global_atomics;
    bool yielded = false;
    for (const u32 index : Lanes(runnable_)) {
      const Warp::Status status = warps_[index].run(core);
      yielded |= status == Warp::Status::yielded;
      if (status == Warp::Status::at_barrier) arrive(core, warps_[index]);
      if (status == Warp::Status::done) {
        live_ &= ~(Mask{1} << index);
        runnable_ &= live_;
        for (std::size_t i = 0; runnable_ == 0 && live_ != 0 && i < barriers_.size(); ++i) {
          try_barrier(core, barriers_[i]);
        }
      }
    }
    repeats_.read_global |=
        core.counters.sectors_read + core.counters.global_atomics != global_reads;
    if (live_ != 0 && (yielded || waits_on_others)) {
      look_for_repeats(core);
      if (std::exchange(waits_on_others, false) || stuck(core)) return false;
    }
  }
  finish(core);
  return true;
}

void Block::arrive(Core& core, Warp& warp) {
  const Arrival arrival = warp.arrival(core);
  Barrier& barrier = barriers_[arrival.barrier];
  used_barriers_ = true;
  ++barrier.arrived_warps;
  barrier.sum.threads = arrival.threads;
  barrier.sum.lanes += arrival.lanes;
  barrier.sum.true_lanes += arrival.true_lanes;
  if (warp.time.total() > barrier.latest.total()) barrier.latest = warp.time;
  if (arrival.kind == BarrierKind::arrive) {
    warp.pass_barrier(core, 0);
  } else {
    barrier.sum.kind = arrival.kind;
    barrier.warps |= Mask{1} << warp.index();
    runnable_ &= ~barrier.warps;
  }
  try_barrier(core, barrier);
}

void Block::try_barrier(Core& core, Barrier& barrier) {
  const Arrival& sum = barrier.sum;
  // Warps that have ended count as there, unless the barrier names its number of threads.
  const bool full = sum.threads == 0 ? (live_ & ~barrier.warps) == 0
                                     : barrier.arrived_warps * warp_size >= sum.threads;
  if (!full) return;
  const u32 result = sum.kind == BarrierKind::all   ? truth(sum.true_lanes == sum.lanes)
                     : sum.kind == BarrierKind::any ? truth(sum.true_lanes > 0)
                                                    : sum.true_lanes;
  for (const u32 index : Lanes(barrier.warps)) {
    warps_[index].time = barrier.latest;
    warps_[index].pass_barrier(core, result);
  }
  runnable_ |= barrier.warps;
  barrier = {};
}

void Block::finish(Core& core) const {
  const WarpTime& time = std::ranges::max_element(warps_, {}, [](const Warp& warp) {
                           return warp.time.total();
                         })->time;
  const auto sleep_ns = static_cast<u64>(time.asleep / cycles_per_ns);
  Counters& counters = core.counters;
  ++counters.blocks;
  counters.warps += warps_.size();
  counters.total_block_cycles += time.busy;
  counters.total_block_sleep_ns += sleep_ns;
  counters.longest_block_cycles = std::max(counters.longest_block_cycles, time.busy);
  counters.longest_block_sleep_ns = std::max(counters.longest_block_sleep_ns, sleep_ns);
}

/// A block that comes back to a state that it was in, with global memory as it was, will do so for
/// ever. The state is hashed in rounds 4, 8, 12 and so on, and less often as time goes by.
void Block::look_for_repeats(Core& core) {
  if (repeats_.changes != core.changes) repeats_ = {.changes = core.changes};
  const u64 rounds = ++repeats_.rounds;
  if (repeats_.found || rounds % std::max<u64>(4, std::bit_floor(rounds) / 16) != 0) return;
  u64 hash = hash_bytes(runnable_, shared_);
  for (const u32 index : Lanes(live_)) hash = hash * 31 + warps_[index].hash();
  repeats_.found = !repeats_.hashes.insert(hash).second;
  if (repeats_.hashes.size() == 1 && !repeats_.found) repeats_.read_global = false;
  if (repeats_.found && !repeats_.read_global) fail_as_stuck(core);
}

void Block::fail_as_stuck(Core& core) {
  enter(core);
  Warp& warp = warps_[first_lane(runnable_ != 0 ? runnable_ : live_)];
  warp.fail_here(core,
                 {.kind = Failure::Kind::stuck,
                  .message = repeats_.read_global
                                 ? "loops for ever: no thread changes the memory that it reads"
                                 : "loops for ever",
                  .address = repeats_.read_global ? warp.polled_address : 0});
}

}  // namespace overlab::ptx
