#pragma once

#include <array>
#include <cstddef>

#include "sim/ptx/counters.h"
#include "sim/ptx/read/types.h"

namespace overlab::ptx {

inline constexpr u32 warp_size = 32;

/// A set of a warp's lanes, one bit each.
using Mask = u32;
inline constexpr Mask all_lanes = ~Mask{0};

/// A value of up to 32 bits for each lane. A value of 64 bits takes two rows, as one array. Bits
/// above a narrower type's are junk, and a predicate is 0 or all ones.
struct alignas(64) Row {
  std::array<u32, warp_size> lanes;
};

/// Where an operand's rows are.
enum class Bank : u8 {
  none,
  /// Registers of one call of a function.
  frame,
  /// Registers that die within their segment. All warps share them, so they stay in the cache.
  temporary,
  /// Literals, addresses and kernel parameters, the same in every lane.
  constant,
  /// See ThreadRow and BlockRow.
  thread,
  block,
};
inline constexpr std::size_t bank_count = static_cast<std::size_t>(Bank::block) + 1;

enum ThreadRow : u32 { tid_x, tid_y, tid_z, lane_id, warp_id, lanes_eq, lanes_lt, thread_rows };
enum BlockRow : u32 { ctaid_x, ctaid_y, ctaid_z, sm_id, block_rows };

struct Value {
  /// The byte offset in the bank. Until registers are allocated, a frame value's is its number.
  u32 index = 0;
  Bank bank = Bank::none;
  bool wide = false;
  /// It outlives the instruction that sets it.
  bool named = false;

  explicit operator bool() const { return bank != Bank::none; }
  bool operator==(const Value&) const = default;
};

enum class Space : u8 { generic, global, constant, shared, local, parameter };
enum class Rounding : u8 { nearest, zero, down, up };

/// The modifiers that a step looks at when it runs.
struct Mode {
  Type type;
  Type source_type;
  Rounding rounding = Rounding::nearest;
  /// Which of a family of operations. Each family has its own enum.
  u8 variant = 0;
  bool ftz = false;
  bool saturate = false;
  bool relu = false;

  bool operator==(const Mode&) const = default;
};

struct Step;
struct Core;

/// Runs a step for the lanes in `core.mask`. `out` is where its first result goes.
using Handler = void (*)(const Step& step, Core& core, void* out);

struct Handlers {
  Handler portable = nullptr;
  Handler avx2 = portable;
};

/// One lane's operands, zero-extended.
struct Inputs {
  u64 a, b, c, d;
};
using LaneFunction = u64 (*)(const Inputs& in, const Mode& mode);

/// What the optimiser has to know about a step.
enum class Role : u8 {
  /// It does more than give its results.
  effect,
  pure,
  copy,
  /// Floating-point operations that ptxas may fuse.
  multiply,
  add,
  subtract,
  /// `and` or `or` of predicates.
  logic,
  clock,
  load,
  store,
  /// An atomic update, which becomes a reduction if nothing uses its result.
  atomic,
};

/// An instruction is decoded to one or a few steps.
struct Step {
  Handlers run;
  /// If set, only the lanes in which this predicate differs from `guard_negated` take part.
  Value guard;
  bool guard_negated = false;
  /// The handler writes every lane of its result, and some may hold values that must be kept.
  bool overwrites = false;
  Role role = Role::effect;
  Unit unit = Unit::none;
  std::array<Value, 4> out;
  std::array<Value, 8> in;

  // For memory: `count` values of `mode.type`, at `in[0] + offset`.
  u64 offset = 0;
  Space space = Space::generic;
  u8 count = 1;
  /// Volatile or atomic, so that a loop around it may be waiting for another thread.
  bool polls = false;
  /// Which of the core's recent allocations to try first.
  u8 hint = 0;

  Mode mode;
  LaneFunction lane_function = nullptr;
  /// Into `Function::places`.
  u32 place = 0;

  u32 bytes() const { return count * mode.type.bytes(); }
};

}  // namespace overlab::ptx
