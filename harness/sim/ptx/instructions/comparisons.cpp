#include <cmath>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/floats.h"
#include "sim/ptx/instructions/formats.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

/// `unequal` holds for a NaN, as in C++, and `apart` does not.
enum class Relation { equal, unequal, less, at_most, apart, ordered };

struct Comparison {
  std::string_view name;
  Relation relation;
  bool swapped = false;
  bool inverted = false;
};

constexpr Comparison comparisons[] = {
    {"eq", Relation::equal},
    {"ne", Relation::apart},
    {"lt", Relation::less},
    {"le", Relation::at_most},
    {"gt", Relation::less, true},
    {"ge", Relation::at_most, true},
    {"lo", Relation::less},
    {"ls", Relation::at_most},
    {"hi", Relation::less, true},
    {"hs", Relation::at_most, true},
    {"equ", Relation::apart, false, true},
    {"neu", Relation::unequal},
    {"ltu", Relation::at_most, true, true},
    {"leu", Relation::less, true, true},
    {"gtu", Relation::at_most, false, true},
    {"geu", Relation::less, false, true},
    {"num", Relation::ordered},
    {"nan", Relation::ordered, false, true},
};

const Comparison& take_comparison(Instruction& i) {
  for (const Comparison& comparison : comparisons) {
    if (i.take(comparison.name)) return comparison;
  }
  throw Unsupported();
}

Operation relation_of(Relation relation, Type type) {
  const auto equal = [](auto a, auto b) { return truth(a == b); };
  const auto unequal = [](auto a, auto b) { return truth(a != b); };
  const auto less = [](auto a, auto b) { return truth(a < b); };
  const auto at_most = [](auto a, auto b) { return truth(a <= b); };
  const bool wide = type.wide();
  if (!type.is_float()) {
    if (relation == Relation::less) return by_integer_type(type, less);
    if (relation == Relation::at_most) return by_integer_type(type, at_most);
    if (relation == Relation::equal) return by_width<u32, u64>(wide, equal);
    return by_width<u32, u64>(wide, unequal);
  }
  switch (relation) {
    case Relation::equal:
      return by_width<f32, f64>(wide, equal);
    case Relation::unequal:
      return by_width<f32, f64>(wide, unequal);
    case Relation::less:
      return by_width<f32, f64>(wide, less);
    case Relation::at_most:
      return by_width<f32, f64>(wide, at_most);
    case Relation::apart:
      return by_width<f32, f64>(wide, [](auto a, auto b) { return truth(a < b) | truth(a > b); });
    default:
      return by_width<f32, f64>(wide,
                                [](auto a, auto b) { return truth(!std::isunordered(a, b)); });
  }
}

/// Sources 1 and 2 compared. Of a pair of halves, it is the lower or the upper one.
Value compare(Instruction& i, const Comparison& comparison, const Mode& mode, bool upper = false) {
  const Type type = mode.type;
  const auto source = [&](std::size_t index) {
    if (!type.is_float()) return i.read_extended(index, type);
    const Value value = i.read(index, type);
    if (!type.is_half()) return mode.ftz && !type.wide() ? flush_subnormal(i.code, value) : value;
    const LaneFunction to_single = [](const Inputs& in, const Mode& m) -> u64 {
      const u64 bits = in.a >> 16 * m.variant;
      return bits_of(
          static_cast<f32>(to_double(m.ftz ? flush_subnormal(bits, m.type) : bits, m.type)));
    };
    return i.code.each_lane(to_single, {.type = type, .variant = upper, .ftz = mode.ftz}, false,
                            value);
  };
  const Value a = source(comparison.swapped ? 2 : 1);
  const Value b = source(comparison.swapped ? 1 : 2);
  const Value result = i.code.apply(relation_of(comparison.relation, type), a, b);
  return comparison.inverted ? i.code.invert(result) : result;
}

/// With source 3, if the instruction has `.and`, `.or` or `.xor`.
Value combine(Instruction& i, std::optional<u8> logic, Value result) {
  if (!logic) return result;
  const Value other = i.read(3, pred_type);
  if (*logic == 0) return i.code.select(result, other, i.code.literal(0));
  return i.code.select(result, *logic == 1 ? result : i.code.invert(other), other);
}

void decode_setp(Instruction& i) {
  const Comparison& comparison = take_comparison(i);
  const std::optional<u8> logic = i.take_any({"and", "or", "xor"});
  const Mode mode = {.type = i.take_type(), .ftz = i.take("ftz")};
  const Value holds = compare(i, comparison, mode);
  const Value first = combine(i, logic, holds);
  const Argument& out = i.argument(0);
  if (out.kind != Argument::pair) return i.write(first);
  const Value second = mode.type.pair ? compare(i, comparison, mode, true) : i.code.invert(holds);
  i.write(out.parts[1], combine(i, logic, second));
  i.write(out.parts[0], first);
}

void decode_set(Instruction& i) {
  const Comparison& comparison = take_comparison(i);
  const std::optional<u8> logic = i.take_any({"and", "or", "xor"});
  const Type result_type = i.take_type();
  const Mode mode = {.type = i.take_type(), .ftz = i.take("ftz")};
  const u64 yes = result_type.is_float() ? from_double(1, result_type)
                                         : low_bits(mode.type.pair ? 16 : result_type.bits);
  const auto part = [&](bool upper) {
    const Value holds = combine(i, logic, compare(i, comparison, mode, upper));
    return i.code.select(holds, i.code.literal(yes << (upper ? 16 : 0)), i.code.literal(0));
  };
  const Value lower = part(false);
  i.write(mode.type.pair ? i.code.sum(lower, part(true)) : lower);
}

void decode_selp(Instruction& i) {
  const Type type = i.take_type();
  i.write(i.code.select(i.read(3, pred_type), i.read(1, type), i.read(2, type)));
}

void decode_slct(Instruction& i) {
  const Type type = i.take_type();
  const Type sign_type = i.take_type();
  Value sign = i.read(3, sign_type);
  if (i.take("ftz")) sign = flush_subnormal(i.code, sign);
  const Value positive =
      i.code.apply(relation_of(Relation::at_most, sign_type), i.code.literal(0), sign);
  i.write(i.code.select(positive, i.read(1, type), i.read(2, type)));
}

void decode_testp(Instruction& i) {
  const u8 test = i.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = i.take_type();
  const LaneFunction classify = [](const Inputs& in, const Mode& mode) -> u64 {
    const int kind =
        mode.type.wide() ? std::fpclassify(as_f64(in.a)) : std::fpclassify(as_f32(in.a));
    const std::array<bool, 6> answers = {
        kind != FP_INFINITE && kind != FP_NAN, kind == FP_INFINITE, kind != FP_NAN, kind == FP_NAN,
        kind == FP_NORMAL || kind == FP_ZERO,  kind == FP_SUBNORMAL};
    return truth(answers[mode.variant]);
  };
  i.write(i.code.each_lane(classify, {.type = type, .variant = test}, false, i.read(1, type)));
}

}  // namespace

void add_comparisons(Decoders& decoders) {
  auto& table = decoders.any_type;
  table["setp"] = decode_setp;
  table["set"] = decode_set;
  table["selp"] = decode_selp;
  table["slct"] = decode_slct;
  table["testp"] = decode_testp;
}

}  // namespace overlab::ptx
