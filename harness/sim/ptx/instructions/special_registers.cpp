#include <algorithm>

#include "sim/ptx/decode/instruction.h"
#include "sim/ptx/run/warp.h"

namespace overlab::ptx {
namespace {

enum Clock : u8 { cycles, nanoseconds };

/// Every block's clock starts when the kernel does, whenever the engine gets round to it.
void read_clock(const Step& step, Core& core, void* out) {
  const u64 start_ns = core.grid.launch.start_ns;
  const u64 elapsed = core.warp->time.total() + core.warp->clock_reads++;
  const u64 now = step.mode.variant == cycles
                      ? static_cast<u64>(start_ns * cycles_per_ns) + elapsed
                      : start_ns + static_cast<u64>(elapsed / cycles_per_ns);
  std::fill_n(static_cast<u64*>(out), warp_size, now >> step.offset);
}

Value clock_value(Builder& code, Clock clock, u32 shift = 0) {
  return code
      .add({.run = {read_clock},
            .overwrites = true,
            .role = Role::clock,
            .out = {code.new_register(true)},
            .offset = shift,
            .mode = {.variant = clock}})
      .out[0];
}

Value row_of(Bank bank, u32 row) { return {static_cast<u32>(row * sizeof(Row)), bank}; }

Value launch_value(Builder& code, LaunchValue value, u32 axis = 0) {
  return code.constant({.kind = Constant::launch_value, .value = static_cast<u64>(value) + axis});
}

Value index_register(std::string_view name, Builder& code) {
  const std::size_t axis = std::string_view("xyz").find(name.back());
  if (name.size() < 3 || axis == name.npos) return {};
  name.remove_suffix(1);
  if (name == "%tid.") return row_of(Bank::thread, tid_x + axis);
  if (name == "%ctaid.") return row_of(Bank::block, ctaid_x + axis);
  if (name == "%ntid.") return launch_value(code, LaunchValue::ntid_x, axis);
  if (name == "%nctaid.") return launch_value(code, LaunchValue::nctaid_x, axis);
  return {};
}

}  // namespace

Value special_register(std::string_view name, Builder& code) {
  const Value own_lane = row_of(Bank::thread, lanes_eq);
  const Value lower_lanes = row_of(Bank::thread, lanes_lt);
  if (name == "%laneid") return row_of(Bank::thread, lane_id);
  if (name == "%warpid") return row_of(Bank::thread, warp_id);
  if (name == "%lanemask_eq") return own_lane;
  if (name == "%lanemask_lt") return lower_lanes;
  if (name == "%lanemask_le") return code.sum(lower_lanes, own_lane);
  if (name == "%lanemask_ge") return code.invert(lower_lanes);
  if (name == "%lanemask_gt") return code.invert(code.sum(lower_lanes, own_lane));
  if (name == "WARP_SZ") return code.literal(warp_size);
  if (name == "%nwarpid") return code.literal(64);
  if (name == "%smid") return row_of(Bank::block, sm_id);
  if (name == "%nsmid") return launch_value(code, LaunchValue::multiprocessors);
  if (name == "%dynamic_smem_size") return launch_value(code, LaunchValue::dynamic_shared_bytes);
  // Where cooperative groups look for their scratch space, and for the grid's counter.
  if (name == "%reserved_smem_offset_1")
    return launch_value(code, LaunchValue::reserved_shared_offset);
  if (name == "%envreg1") return launch_value(code, LaunchValue::grid_sync_high);
  if (name == "%envreg2") return launch_value(code, LaunchValue::grid_sync_low);
  if (name == "%clock" || name == "%clock64") return clock_value(code, cycles);
  if (name == "%clock_hi") return clock_value(code, cycles, 32);
  if (name == "%globaltimer" || name == "%globaltimer_lo") return clock_value(code, nanoseconds);
  if (name == "%globaltimer_hi") return clock_value(code, nanoseconds, 32);
  return index_register(name, code);
}

}  // namespace overlab::ptx
