#include "sim/ptx/decode/builder.h"

#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

void run_lane_function(const Step& step, Core& core, void*) {
  core.charge_for_every(8);
  for (const u32 lane : Lanes(core.mask)) {
    const Inputs in = {core.get(step.in[0], lane), core.get(step.in[1], lane),
                       core.get(step.in[2], lane), core.get(step.in[3], lane)};
    core.set(step.out[0], lane, step.lane_function(in, step.mode));
  }
}

}  // namespace

Builder::Builder(Function& function) : function_(function) {
  function_.segments.emplace_back();
  carry = named_register(false);
}

void Builder::start_segment() {
  segment().next = function_.segments.size();
  function_.segments.emplace_back();
}

Value Builder::constant(const Constant& constant) {
  Value& value = constants_[constant];
  if (!value) {
    value = {static_cast<u32>(function_.constant_rows * sizeof(Row)), Bank::constant,
             constant.wide};
    function_.constant_rows += constant.wide ? 2 : 1;
    function_.constants.push_back(constant);
  }
  return value;
}

Value Builder::literal(u64 bits, bool wide) {
  return constant({.wide = wide, .value = wide ? bits : static_cast<u32>(bits)});
}

Step& Builder::add(Step step) {
  step.place = place;
  if (step.role != Role::pure) step.hint = hints_++ % Memory::hints;
  return segment().steps.emplace_back(step);
}

Value Builder::apply(const Operation& operation, Value a, Value b, Value c, Role role) {
  Step step = {.run = operation.run, .overwrites = true, .role = role, .in = {a, b, c}};
  for (u32 i = 0; i < operation.input_count; ++i) {
    step.in[i] = resize(step.in[i], operation.wide_inputs[i]);
  }
  step.out[0] = new_register(operation.wide_result);
  return add(step).out[0];
}

Value Builder::each_lane(LaneFunction each, const Mode& mode, bool wide_result, Value a, Value b,
                         Value c, Value d) {
  return add({.run = {run_lane_function},
              .role = Role::pure,
              .out = {new_register(wide_result)},
              .in = {a, b, c, d},
              .mode = mode,
              .lane_function = each})
      .out[0];
}

Value Builder::copy(Value value) {
  return apply(by_width<u32, u64>(value.wide, [](auto a) { return a; }), value, {}, {}, Role::copy);
}

Value Builder::resize(Value value, bool wide, bool is_signed) {
  if (!value) throw Unsupported();
  if (value.wide == wide) return value;
  if (!wide) return apply(lanewise([](u64 a) { return static_cast<u32>(a); }), value);
  if (is_signed) return apply(lanewise([](s32 a) { return s64{a}; }), value);
  return apply(lanewise([](u32 a) { return u64{a}; }), value);
}

Value Builder::extend(Value value, Type type) {
  if (type.bytes() >= 4) return value;
  if (!type.is_signed()) {
    return apply(lanewise([](u32 a, u32 mask) { return a & mask; }), value,
                 literal(low_bits(type.bits)));
  }
  if (type.bits == 8) return apply(lanewise([](s32 a) { return a << 24 >> 24; }), value);
  return apply(lanewise([](s32 a) { return a << 16 >> 16; }), value);
}

Value Builder::invert(Value value) {
  return apply(by_width<u32, u64>(value.wide, [](auto a) { return ~a; }), value);
}

Value Builder::select(Value predicate, Value if_true, Value if_false) {
  const Operation operation =
      if_true.wide ? lanewise([](s32 p, u64 a, u64 b) { return (a & s64{p}) | (b & ~s64{p}); })
                   : lanewise([](u32 p, u32 a, u32 b) { return (a & p) | (b & ~p); });
  return apply(operation, predicate, if_true, if_false);
}

Value Builder::sum(Value a, Value b) {
  return apply(by_width<u32, u64>(a.wide, [](auto x, auto y) { return x + y; }), a, b);
}

}  // namespace overlab::ptx
