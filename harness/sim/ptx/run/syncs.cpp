// Lanes that meet at a shuffle or a vote need not be at the same instruction, nor in the same call.
// Their operands are then gathered into common rows, the step runs once, and each gets its result.
#include <algorithm>

#include "sim/ptx/run/warp.h"

namespace overlab::ptx {
namespace {

constexpr u32 barrier_count = 16;

/// Where the operand in this position of a step is gathered.
Value gathered(std::size_t position, bool wide) {
  return {static_cast<u32>(position * 2 * sizeof(Row)), Bank::temporary, wide};
}

}  // namespace

Mask Warp::members(Core& core, const Group& group) const {
  core.enter(*group.frame);
  const u32* masks = core.row(group.code().last.in[0]);
  Mask all = group.mask;
  for (const u32 lane : Lanes(group.mask)) all |= masks[lane];
  return all & live_;
}

void Warp::wait_at_sync(Core& core, Group group) {
  group.state = Group::at_sync;
  park(group);
  try_sync(core, group.mask);
}

bool Warp::try_any_sync(Core& core) {
  for (const Group& group : groups_) {
    if (group.state == Group::at_sync && try_sync(core, group.mask)) return true;
  }
  return false;
}

bool Warp::try_sync(Core& core, Mask lanes) {
  const auto holding = [](Mask mask) {
    return [mask](const Group& group) { return (group.mask & mask) != 0; };
  };
  Step step = std::ranges::find_if(groups_, holding(lanes))->code().last;
  Mask present = 0;
  for (Mask wanted = lanes, before = ~present; present != before;) {
    before = present;
    for (const Group& group : groups_) {
      const Step& theirs = group.code().last;
      if (group.state == Group::at_sync && (group.mask & wanted & ~present) != 0 &&
          theirs.run.portable == step.run.portable && theirs.mode == step.mode) {
        present |= group.mask;
        wanted |= members(core, group);
      }
    }
    if (present == before && present != wanted) return false;
  }

  std::vector<Group> meeting;
  std::ranges::copy_if(groups_, std::back_inserter(meeting), holding(present));
  std::erase_if(groups_, holding(present));
  for (std::size_t i = 0; i < step.in.size(); ++i) step.in[i] = gathered(i, step.in[i].wide);
  for (std::size_t i = 0; i < step.out.size(); ++i)
    step.out[i] = gathered(step.in.size() + i, false);
  for (const Group& group : meeting) {
    core.enter(*group.frame);
    for (std::size_t i = 0; i < step.in.size(); ++i) {
      const Value from = group.code().last.in[i];
      copy_lanes(core.row(step.in[i]), core.row(from), from.wide, group.mask);
    }
  }
  core.mask = present;
  step.run.portable(step, core, core.row(step.out[0]));
  for (const Group& group : meeting) {
    core.enter(*group.frame);
    for (std::size_t i = 0; i < step.out.size(); ++i) {
      const Value to = group.code().last.out[i];
      if (to) copy_lanes(core.row(to), core.row(step.out[i]), group.mask);
    }
  }
  for (const Group& group : meeting) go_to(core, group, group.code().next);
  return true;
}

Arrival Warp::arrival(Core& core) const {
  Arrival arrival;
  for (const Group& group : groups_) {
    core.enter(*group.frame);
    const Step& step = group.code().last;
    const u32 lane = first_lane(group.mask);
    const u32 barrier = core.row(step.in[0])[lane];
    if (barrier >= barrier_count) {
      core.fail({.message = "uses barrier " + std::to_string(barrier) + ", past the last, 15"},
                step, lane);
    }
    if (arrival.lanes > 0 && barrier != arrival.barrier) {
      core.fail({.kind = Failure::Kind::stuck,
                 .message = "waits at one barrier while the rest of its warp waits at another"},
                step, lane);
    }
    arrival.barrier = barrier;
    arrival.threads = core.row(step.in[1])[lane];
    arrival.kind = static_cast<BarrierKind>(step.mode.variant);
    arrival.lanes += std::popcount(group.mask);
    if (step.in[2]) {
      arrival.true_lanes += std::popcount(group.mask & lanes_where(core.row(step.in[2])));
    }
  }
  return arrival;
}

void Warp::pass_barrier(Core& core, u32 result) {
  core.warp = this;
  for (std::size_t waiting = groups_.size(); waiting > 0; --waiting) {
    const Group group = groups_.front();
    groups_.erase(groups_.begin());
    if (const Value out = group.code().last.out[0]) {
      core.enter(*group.frame);
      for (const u32 lane : Lanes(group.mask)) core.set(out, lane, result);
    }
    go_to(core, group, group.code().next);
  }
}

}  // namespace overlab::ptx
