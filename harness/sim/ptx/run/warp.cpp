// How a warp runs. Its lanes are in groups, each at one segment of one call. The group in the
// deepest call and then at the lowest segment goes first, and groups that meet become one. So lanes
// stay together wherever a GPU's would, and warp-synchronous code works. A group that spins rests
// until the others have had a turn, so a lock within a warp works too.
#include "sim/ptx/run/warp.h"

#include <algorithm>

namespace overlab::ptx {
namespace {

constexpr u32 no_horizon = ~u32{0};

Mask guarded_lanes(const Core& core, const Step& step, Mask lanes) {
  const Mask holds = lanes_where(core.row(step.guard));
  return lanes & (step.guard_negated ? ~holds : holds);
}

template <bool avx2>
void run_steps(Core& core, const Segment& segment, Mask lanes, Mask frame_lanes) {
  if (lanes == frame_lanes && !segment.has_guards) {
    core.mask = lanes;
    for (const Step& step : segment.steps) {
      (avx2 ? step.run.avx2 : step.run.portable)(step, core, core.row(step.out[0]));
    }
    return;
  }
  for (const Step& step : segment.steps) {
    const Mask mask = step.guard ? guarded_lanes(core, step, lanes) : lanes;
    if (mask == 0) continue;
    core.mask = mask;
    const Handler handler = avx2 ? step.run.avx2 : step.run.portable;
    if (mask == frame_lanes || !step.overwrites) {
      handler(step, core, core.row(step.out[0]));
    } else {
      std::array<Row, 2> result;
      handler(step, core, result.data());
      copy_lanes(core.row(step.out[0]), result.data(), step.out[0].wide, mask);
    }
  }
}

}  // namespace

void Warp::reset() {
  started_ = false;
  time = {};
  events = 0;
  clock_reads = 0;
  polled_address = 0;
  turns_left_ = turns_between_looks;
  looks_ = {};
  clock_loop_ = {};
}

void Warp::park(const Group& group) {
  for (Group& other : groups_) {
    if (other.frame == group.frame && other.segment == group.segment &&
        other.state == group.state) {
      other.mask |= group.mask;
      return;
    }
  }
  groups_.push_back(group);
}

/// Takes the group that goes next. It must give way on reaching the segment `horizon`.
bool Warp::pick(Group& group, u32& horizon) {
  auto best = groups_.end();
  for (auto other = groups_.begin(); other != groups_.end(); ++other) {
    if (other->state != Group::ready) continue;
    if (best == groups_.end() || other->frame->depth > best->frame->depth ||
        (other->frame->depth == best->frame->depth && other->segment < best->segment)) {
      best = other;
    }
  }
  if (best == groups_.end()) return false;
  group = *best;
  groups_.erase(best);
  horizon = no_horizon;
  for (const Group& other : groups_) {
    if (other.state == Group::ready && other.frame == group.frame) {
      horizon = std::min(horizon, other.segment);
    }
  }
  return true;
}

void Warp::go_to(Core& core, Group group, u32 segment) {
  const bool backwards = segment <= group.segment;
  group.segment = segment;
  group.state = backwards && should_rest(core) ? Group::resting : Group::ready;
  park(group);
}

void Warp::branch_by_index(Core& core, const Group& group) {
  const Segment& segment = group.code();
  for (const u32 lane : Lanes(group.mask)) {
    const u64 index = core.get(segment.last.in[0], lane);
    if (index >= segment.table.size()) {
      core.fail({.message = "branches past the end of a jump table"}, segment.last, lane);
    }
    go_to(core, {group.frame, group.segment, Mask{1} << lane}, segment.table[index]);
  }
}

template <bool avx2>
void Warp::run_lanes(Core& core, Frame& frame, u32 first, Mask lanes, u32 horizon) {
  Group group = {&frame, first, lanes};
  core.enter(*group.frame);
  const Segment* segments = group.frame->function->code.segments.data();
  u64* runs = group.frame->function->runs.data();
  for (;;) {
    const Segment& segment = segments[group.segment];
    ++runs[group.segment];
    core.instructions += segment.instructions;
    run_steps<avx2>(core, segment, group.mask, group.frame->lanes);
    time.busy += segment.cycles;

    u32 next = segment.next;
    switch (segment.ending) {
      case Ending::jump:
        break;
      case Ending::branch: {
        const Mask taken = guarded_lanes(core, segment.last, group.mask);
        if (segment.clock_wait != ClockWait::no) {
          wait_on_clock(segment, taken == (segment.target_leaves_loop ? group.mask : 0));
        }
        if (taken == group.mask) {
          next = segment.target;
        } else if (taken != 0) {
          go_to(core, {group.frame, group.segment, taken}, segment.target);
          return go_to(core, {group.frame, group.segment, group.mask & ~taken}, next);
        }
        break;
      }
      case Ending::indexed_branch:
        return branch_by_index(core, group);
      case Ending::call:
        return call(core, group);
      case Ending::ret:
        return return_from(core, group);
      case Ending::exit:
        return exit(core, group);
      case Ending::warp_sync:
        if (group.mask != live_ && members(core, group) != group.mask) {
          return wait_at_sync(core, group);
        }
        core.mask = group.mask;
        segment.last.run.portable(segment.last, core, core.row(segment.last.out[0]));
        break;
      case Ending::barrier:
        group.state = Group::at_barrier;
        return park(group);
    }
    if (next <= group.segment && should_rest(core)) group.state = Group::resting;
    group.segment = next;
    if (next >= horizon || group.state == Group::resting) return park(group);
  }
}

void Warp::run_lanes_with_avx2(Core& core, Frame& frame, u32 first, Mask lanes, u32 horizon) {
  run_lanes<true>(core, frame, first, lanes, horizon);
}

Warp::Status Warp::run(Core& core) {
  core.warp = this;
  core.bind(Bank::thread, &core.grid.thread_banks[std::size_t{index_} * thread_rows]);
  const auto run_from = core.grid.avx2 ? &Warp::run_lanes_with_avx2 : &Warp::run_lanes<false>;
  if (!started_) {
    Frame& frame = start(core);
    (this->*run_from)(core, frame, 0, live_, no_horizon);
  }
  Group group;
  u32 horizon = 0;
  while (!groups_.empty() && pick(group, horizon)) {
    (this->*run_from)(core, *group.frame, group.segment, group.mask, horizon);
  }
  if (groups_.empty()) return Status::done;
  const Group::State state = std::ranges::min_element(groups_, {}, &Group::state)->state;
  if (state == Group::at_barrier) return Status::at_barrier;
  if (state == Group::at_sync) {
    fail_here(core, {.kind = Failure::Kind::stuck,
                     .message = "waits for lanes in its mask that are waiting elsewhere"});
  }
  for (Group& other : groups_) {
    if (other.state == Group::resting) other.state = Group::ready;
  }
  return Status::yielded;
}

void Warp::fail_here(Core& core, Failure failure) {
  const Group& group = *std::ranges::min_element(groups_, {}, &Group::state);
  const Segment& segment = group.code();
  const bool waits = group.state != Group::ready || segment.steps.empty();
  core.warp = this;
  core.enter(*group.frame);
  core.fail(std::move(failure), waits ? segment.last : segment.steps.front(),
            first_lane(group.mask));
}

}  // namespace overlab::ptx
