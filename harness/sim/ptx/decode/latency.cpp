// How long a warp alone takes over each segment: its longest chain of dependent instructions, or
// the time to issue them all. A load counts in full, even if only a later segment uses it.
#include <algorithm>

#include "sim/ptx/decode/passes.h"

namespace overlab::ptx {
namespace {

constexpr u32 issue_cycles = 2;

/// Cycles until the result can be used.
u32 latency(const Step& step) {
  const bool on_chip = step.space != Space::global && step.space != Space::generic;
  switch (step.unit) {
    case Unit::none:
      return 0;
    case Unit::integer:
    case Unit::float32:
      return 4;
    case Unit::float64:
    case Unit::control:
      return 8;
    case Unit::special:
    case Unit::barrier:
    case Unit::shuffle:
    case Unit::tensor:
      return 24;
    case Unit::divide32:
      return 60;
    case Unit::divide64:
      return 130;
    case Unit::memory:
    case Unit::atomic:
    case Unit::texture:
      if (!step.out[0]) return 4;
      return on_chip ? 28 : global_load_cycles;
  }
  return 0;
}

}  // namespace

void estimate_latencies(Function& function, u32 registers) {
  // One clock runs through all the segments, so what an earlier one set is ready at the start.
  std::vector<u64> ready(registers);
  u64 start = 0;
  for (Segment& segment : function.segments) {
    u64 end = start;
    u64 issued = start;
    for_each_step(segment, [&](Step& step) {
      u64 time = start;
      for_each_input(step, [&](Value& value) { time = std::max(time, ready[value.index]); });
      time += latency(step);
      for_each_output(step, [&](Value& value) { ready[value.index] = time; });
      if (step.unit != Unit::none) issued += issue_cycles;
      end = std::max({end, time, issued});
    });
    segment.cycles = end - start;
    start = end;
  }
}

}  // namespace overlab::ptx
