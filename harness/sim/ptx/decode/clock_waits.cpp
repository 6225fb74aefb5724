// Finds the loops that wait on a clock, so that they can skip ahead. A loop that merely times its
// own work reads the clock too, so what counts is whether the clock decides when the loop ends.
#include <algorithm>
#include <map>
#include <utility>

#include "sim/ptx/decode/passes.h"

namespace overlab::ptx {
namespace {

/// How far each register depends on a clock, wherever in the function it was set.
std::vector<ClockWait> clock_dependence(Function& function, u32 registers, bool through_memory) {
  std::vector<ClockWait> depends(registers, ClockWait::no);
  // Stack slots, by the register and offset that address them.
  std::map<std::pair<u32, u64>, ClockWait> slots;
  bool changed = true;
  const auto raise = [&](ClockWait& level, ClockWait to) {
    changed |= to > level;
    level = std::max(level, to);
  };
  const auto follow = [&](Step& step) {
    ClockWait most = step.role == Role::clock ? ClockWait::only : ClockWait::no;
    ClockWait least = ClockWait::only;
    for (const Value& value : step.in) {
      if (value.bank != Bank::frame) continue;
      most = std::max(most, depends[value.index]);
      least = std::min(least, depends[value.index]);
    }
    if (step.role == Role::logic && least != most) most = ClockWait::partly;
    const bool on_stack =
        step.space == Space::local || (through_memory && step.space == Space::generic);
    if (on_stack && step.role == Role::store) raise(slots[{step.in[0].index, step.offset}], most);
    if (on_stack && step.role == Role::load) most = slots[{step.in[0].index, step.offset}];
    for_each_output(step, [&](Value& value) { raise(depends[value.index], most); });
  };
  while (std::exchange(changed, false)) {
    for (Segment& segment : function.segments) {
      for_each_step(segment, follow);
      // The result of a call that reads the clock; `in[1]` is the base of the stack.
      if (segment.ending == Ending::call && segment.last.role == Role::clock) {
        for (const Slot& slot : segment.results) {
          raise(slots[{segment.last.in[1].index, slot.offset}], ClockWait::only);
        }
      }
    }
  }
  return depends;
}

}  // namespace

void find_clock_waits(Function& function, u32 registers, const std::vector<Loop>& loops,
                      bool through_memory) {
  const std::vector<ClockWait> depends = clock_dependence(function, registers, through_memory);
  std::vector<bool> has_other_exit(loops.size());
  for (u32 i = 0; i < loops.size(); ++i) {
    Segment& segment = function.segments[i];
    const auto outside = [&](u32 index) { return index < loops[i].first || index > loops[i].last; };
    if (segment.ending != Ending::branch || outside(segment.target) == outside(segment.next)) {
      continue;
    }
    const Value& condition = segment.last.guard;
    if (condition.bank == Bank::frame) segment.clock_wait = depends[condition.index];
    segment.target_leaves_loop = outside(segment.target);
    if (segment.clock_wait != ClockWait::only) has_other_exit[loops[i].first] = true;
  }
  for (u32 i = 0; i < loops.size(); ++i) {
    ClockWait& wait = function.segments[i].clock_wait;
    if (wait == ClockWait::only && has_other_exit[loops[i].first]) wait = ClockWait::partly;
  }
}

}  // namespace overlab::ptx
