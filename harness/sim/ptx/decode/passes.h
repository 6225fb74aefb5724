#pragma once

#include <vector>

#include "sim/ptx/decode/function.h"
#include "sim/ptx/read/program.h"

/// What is done to a function after its instructions are decoded, in this order. Until the last,
/// frame values are numbers below `registers`.
namespace overlab::ptx {

/// The segments from `first` to `last`.
struct Loop {
  u32 first = 0;
  u32 last = 0;
};

/// Puts the segments in the order that Function describes, and drops those that nothing reaches.
/// Returns the innermost loop of each; `last` is below `first` for a segment in none.
std::vector<Loop> order_segments(Function& function);

/// Removes copies of constants and unused steps, and fuses multiplies with adds if `fuse`.
void simplify(Function& function, u32 registers, bool fuse);

/// Sets each segment's `clock_wait`. With `through_memory`, for `-G`, variables live on the stack.
void find_clock_waits(Function& function, u32 registers, const std::vector<Loop>& loops,
                      bool through_memory);

/// Sets each segment's `cycles`.
void estimate_latencies(Function& function, u32 registers);

/// Gives each register its rows.
void allocate_registers(Function& function, u32 registers);

/// Calls `visit` with each of a segment's steps, the last included.
template <class Visit>
void for_each_step(Segment& segment, Visit visit) {
  for (Step& step : segment.steps) visit(step);
  visit(segment.last);
}

/// Calls `visit` with each register that a step reads.
template <class Visit>
void for_each_input(Step& step, Visit visit) {
  if (step.guard.bank == Bank::frame) visit(step.guard);
  for (Value& value : step.in) {
    if (value.bank == Bank::frame) visit(value);
  }
}

template <class Visit>
void for_each_output(Step& step, Visit visit) {
  for (Value& value : step.out) {
    if (value.bank == Bank::frame) visit(value);
  }
}

}  // namespace overlab::ptx
