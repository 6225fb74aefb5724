// Lanes update in order, and so do blocks, so a sum of floats or a slot that `atomicAdd` hands out
// is the same on every run. No atomic instruction of the host is needed: a core that runs beside
// others puts off a global update whose result is unused, and gives up at any other.
#include "sim/ptx/instructions/atomics.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/floats.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx {
namespace {

enum class Update : u8 {
  add,
  min,
  max,
  inc,
  dec,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  swap_if_equal
};

u64 float_sum(u64 a, u64 b, Type type, bool global) {
  if (type == f64_type) return bits_of(as_f64(a) + as_f64(b));
  if (type == f32_type) {
    // Only the units beside global memory flush subnormals.
    const auto flushed = [&](u64 x) {
      return global && (x & 0x7F800000) == 0 ? x & 0x80000000 : x;
    };
    return flushed(bits_of(canonical(as_f32(flushed(a)) + as_f32(flushed(b)))));
  }
  u64 sum = 0;
  for (u32 shift = 0; shift < 8 * type.bytes(); shift += 16) {
    const f64 exact =
        half_multiply_add(to_double(a >> shift, type), 1, to_double(b >> shift, type));
    sum |= from_double(exact, type) << shift;
  }
  return sum;
}

u64 updated(const Mode& mode, u64 old, u64 b, u64 c, bool global) {
  const Type type = mode.type;
  const auto is_less = [&] {
    return type.is_signed() ? sign_extend(old, type.bits) < sign_extend(b, type.bits) : old < b;
  };
  switch (static_cast<Update>(mode.variant)) {
    case Update::add:
      return type.is_float() ? float_sum(old, b, type, global) : old + b;
    case Update::min:
      return is_less() ? old : b;
    case Update::max:
      return is_less() ? b : old;
    case Update::inc:
      return old >= b ? 0 : old + 1;
    case Update::dec:
      return old == 0 || old > b ? b : old - 1;
    case Update::bit_and:
      return old & b;
    case Update::bit_or:
      return old | b;
    case Update::bit_xor:
      return old ^ b;
    case Update::exchange:
      return b;
    case Update::swap_if_equal:
      return old == (b & low_bits(type.bits)) ? c : old;
  }
  return old;
}

/// Returns the old value, and says whether it changed.
std::pair<u64, bool> update_bytes(std::byte* bytes, const Mode& mode, u64 b, u64 c, bool global) {
  const auto update_as = [&]<class T>(T old) -> std::pair<u64, bool> {
    std::memcpy(&old, bytes, sizeof old);
    const T value = updated(mode, old, b, c, global);
    std::memcpy(bytes, &value, sizeof value);
    return {old, value != old};
  };
  const u32 size = mode.type.bytes();
  return size == 4 ? update_as(u32()) : size == 8 ? update_as(u64()) : update_as(u16());
}

void count_hot_address(Core& core, u64 address, bool first_of_instruction) {
  constexpr u32 table_bits = 12;
  if (core.hot_addresses.empty()) core.hot_addresses.resize(1 << table_bits);
  core.atomic_instructions += first_of_instruction;
  Core::HotAddress& entry = core.hot_addresses[address * 0x9E3779B97F4A7C15 >> (64 - table_bits)];
  if (entry.address != address && entry.updates > 1) {
    --entry.updates;
    return;
  }
  if (entry.address != address) entry = {.address = address};
  ++entry.updates;
  entry.instructions +=
      std::exchange(entry.last_instruction, core.atomic_instructions) != core.atomic_instructions;
  if (entry.updates > core.counters.hottest_address_atomics) {
    core.counters.hottest_address_atomics = entry.updates;
    core.counters.hottest_address_instructions = std::min(entry.instructions, entry.updates);
  }
}

void run_atomic(const Step& step, Core& core, void*) {
  core.charge_for_every(4);
  Pointers pointers;
  locate(step, core, Access::atomic, pointers);
  bool first = true;
  for (const u32 lane : Lanes(core.mask)) {
    const u64 address = core.get(step.in[0], lane) + step.offset;
    const bool global = step.in[0].wide && space_of(address) == Space::global;
    const u64 b = core.get(step.in[1], lane);
    first |= step.mode.type.is_float();
    ++(global ? core.counters.global_atomics : core.counters.shared_atomics);
    if (global && core.speculative) {
      if (step.out[0] || step.in[2]) throw NeedsOrder();
      core.reductions.push_back({&step, pointers[lane], address, b, std::exchange(first, false)});
      note_change(core, true);
      continue;
    }
    if (global) count_hot_address(core, address, std::exchange(first, false));
    const auto [old, changed] =
        update_bytes(pointers[lane], step.mode, b, core.get(step.in[2], lane), global);
    // A reduction always counts as a change, since one that is put off has to.
    if (changed || !step.out[0]) note_change(core, global);
    if (step.out[0]) core.set(step.out[0], lane, old);
  }
}

void decode_atomic(Instruction& i) {
  const bool returns = i.name() == "atom";
  take_ordering(i);
  i.take("noftz");
  i.unit = Unit::atomic;
  Step step = {.run = {run_atomic}, .role = Role::atomic, .space = take_space(i), .polls = returns};
  step.mode.variant =
      i.take_one({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
  const Type type = step.mode.type = i.take_type();
  const auto update = static_cast<Update>(step.mode.variant);
  if (type.bytes() < 2 || (type.is_float() && update != Update::add)) throw Unsupported();
  set_address(step, i, i.argument(returns));
  step.in[1] = i.read(returns + 1, type);
  if (update == Update::swap_if_equal) step.in[2] = i.read(returns + 2, type);
  if (returns) step.out[0] = i.code.new_register(type.wide());
  i.add_guarded(step);
  if (returns) i.write(step.out[0]);
}

}  // namespace

void apply_reduction(Core& core, const Reduction& reduction) {
  count_hot_address(core, reduction.address, reduction.first);
  update_bytes(reduction.bytes, reduction.step->mode, reduction.operand, 0, true);
}

void add_atomics(Decoders& decoders) {
  decoders.any_type["atom"] = decoders.any_type["red"] = decode_atomic;
}

}  // namespace overlab::ptx
