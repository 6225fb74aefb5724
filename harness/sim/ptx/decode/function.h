#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/ptx/decode/step.h"

namespace overlab::ptx {

/// How a segment ends. The operands are those of its `last` step.
enum class Ending : u8 {
  /// To `next`.
  jump,
  /// To `target` in the lanes where the guard holds, and to `next` in the rest.
  branch,
  /// To `table[in[0]]`.
  indexed_branch,
  /// Of the function at the address `in[0]`.
  call,
  ret,
  exit,
  /// Waits for the lanes in the mask `in[0]`, and then runs the step for all of them at once.
  warp_sync,
  /// Barrier `in[0]`, of `in[1]` threads, reducing the predicate `in[2]`.
  barrier,
};

enum class BarrierKind : u8 { sync, arrive, count, all, any };

/// How far the choice to leave a loop depends on a clock.
enum class ClockWait : u8 { no, partly, only };

/// Bytes of a function's part of the stack. Arguments and results are passed there.
struct Slot {
  u32 offset = 0;
  u32 size = 0;
};

/// Steps that the same lanes run from first to last.
struct Segment {
  std::vector<Step> steps;
  bool has_guards = false;
  Ending ending = Ending::jump;
  u32 next = 0;
  u32 target = 0;
  /// As the PTX has them.
  u32 instructions = 0;
  /// The time that a warp alone would take.
  u32 cycles = 0;
  /// For a branch that can leave a loop.
  ClockWait clock_wait = ClockWait::no;
  bool target_leaves_loop = false;

  Step last;
  std::vector<u32> table;
  std::vector<Slot> arguments;
  std::vector<Slot> results;
};

/// Special registers that are the same throughout a launch.
enum class LaunchValue : u8 {
  ntid_x,
  ntid_y,
  ntid_z,
  nctaid_x,
  nctaid_y,
  nctaid_z,
  multiprocessors,
  dynamic_shared_bytes,
  reserved_shared_offset,
  grid_sync_high,
  grid_sync_low,
};

/// A value in the constant bank, which each launch fills.
struct Constant {
  enum Kind : u8 { literal, variable, shared, parameter, launch_value };

  Kind kind = literal;
  bool wide = false;
  /// A parameter's bytes.
  u8 size = 0;
  /// The literal, a variable's index, a parameter's offset, or a LaunchValue.
  u64 value = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the implied "<=> 0" for a pointer
  auto operator<=>(const Constant&) const = default;
};

struct Place {
  std::string_view file;
  u32 line = 0;
  /// In the program's source, not in a header of the toolkit or the system.
  bool own = false;
};

/// A decoded function. Segments are ordered so that lanes which have parted meet again if those at
/// the lowest index always run first, and so that only a loop's edges go backwards.
struct Function {
  std::vector<Segment> segments;
  std::vector<Constant> constants;
  std::vector<Place> places;
  std::vector<std::string> unsupported;

  std::vector<Slot> parameters;
  std::vector<Slot> results;
  u32 stack_bytes = 0;
  u32 stack_alignment = 16;

  u32 frame_rows = 0;
  u32 temporary_rows = 0;
  u32 constant_rows = 0;
};

/// A thread's local memory, as on a GPU.
inline constexpr u32 most_stack_bytes = 512 << 10;

}  // namespace overlab::ptx
