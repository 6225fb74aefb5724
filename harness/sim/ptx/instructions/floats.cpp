// Single and double precision. The host's own arithmetic does the work, with steps before and after
// it for a rounding mode, for `.ftz` and for `.sat`. An approximate instruction gets the nearest
// value that is cheap here, which is within the error that PTX allows it.
#include "sim/ptx/instructions/floats.h"

#include <cfenv>
#include <cmath>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

void set_rounding(const Step& step, Core&, void*) {
  constexpr std::array<int, 4> modes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[static_cast<std::size_t>(step.mode.rounding)]);
}

template <class Function>
Operation by_precision(Type type, Function function) {
  return by_width<f32, f64>(type.wide(), function);
}

/// The parts that the instructions have in common.
class FloatInstruction {
 public:
  explicit FloatInstruction(Instruction& i)
      : type(i.take_type()), i_(i), rounding_(i.take_rounding()), ftz_(i.take("ftz")) {
    i.unit = type.wide() ? Unit::float64 : Unit::float32;
  }

  Value read(std::size_t index) const {
    if (index >= i_.argument_count()) return {};
    return flushed(i_.read(index, type));
  }

  void write(Value result) const {
    result = flushed(result);
    if (!type.wide() && i_.take("sat")) {
      result = i_.code.apply(lanewise([](f32 a) { return a > 0 ? (a < 1 ? a : 1) : 0; }), result);
    }
    i_.write(result);
  }

  /// `fusable` is the step's role if no rounding mode is named.
  void compute(const Operation& operation, Role fusable = Role::pure) const {
    const Value a = read(1);
    const Value b = read(2);
    const Value c = read(3);
    const bool directed = rounding_.value_or(Rounding::nearest) != Rounding::nearest;
    if (directed) i_.code.add({.run = {set_rounding}, .mode = {.rounding = *rounding_}});
    const Value result = i_.code.apply(operation, a, b, c, rounding_ ? Role::pure : fusable);
    if (directed) i_.code.add({.run = {set_rounding}});
    write(result);
  }

  const Type type;

 private:
  Value flushed(Value value) const {
    return ftz_ && !type.wide() ? flush_subnormal(i_.code, value) : value;
  }

  Instruction& i_;
  std::optional<Rounding> rounding_;
  bool ftz_;
};

void decode_float_add(Instruction& i) {
  const FloatInstruction f(i);
  f.compute(by_precision(f.type, [](auto a, auto b) { return canonical(a + b); }), Role::add);
}

void decode_float_subtract(Instruction& i) {
  const FloatInstruction f(i);
  f.compute(by_precision(f.type, [](auto a, auto b) { return canonical(a - b); }), Role::subtract);
}

void decode_float_multiply(Instruction& i) {
  const FloatInstruction f(i);
  f.compute(by_precision(f.type, [](auto a, auto b) { return canonical(a * b); }), Role::multiply);
}

void decode_fma(Instruction& i) {
  const FloatInstruction f(i);
  f.compute(fused_multiply_add(f.type.wide(), Negated::neither));
}

Unit division_unit(Type type, bool approximate) {
  return approximate ? Unit::special : type.wide() ? Unit::divide64 : Unit::divide32;
}

void decode_float_divide(Instruction& i) {
  const FloatInstruction f(i);
  const bool approximate = i.take("approx");
  i.unit = division_unit(f.type, approximate || i.take("full"));
  if (approximate) {  // the reciprocal of a huge divisor is flushed to zero
    return f.compute(lanewise([](f32 a, f32 b) {
      return canonical(std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b);
    }));
  }
  f.compute(by_precision(f.type, [](auto a, auto b) { return canonical(a / b); }));
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` use and give only the upper 32 bits.
u64 coarse_reciprocal(const Inputs& in, const Mode& mode) {
  const auto upper = [](u64 bits) {
    const bool subnormal = (bits >> 52 & 0x7FF) == 0;
    return bits & (subnormal ? u64{1} << 63 : ~u64{0} << 32);
  };
  const f64 a = std::isnan(as_f64(in.a)) ? as_f64(in.a) : as_f64(upper(in.a));
  const f64 result = 1 / (mode.variant != 0 ? std::sqrt(a) : a);
  return std::isnan(result) ? u64{0x7FFFFFFF} << 32 : upper(bits_of(result));
}

void decode_root_or_reciprocal(Instruction& i) {
  const bool coarse = i.peek_type().wide() && i.has("ftz");
  const FloatInstruction f(i);
  i.unit = division_unit(f.type, i.take("approx"));
  if (coarse) {
    f.write(i.code.each_lane(coarse_reciprocal, {.variant = i.name() == "rsqrt"}, true, f.read(1)));
  } else if (i.name() == "rcp") {
    f.compute(by_precision(f.type, [](auto a) { return canonical(1 / a); }));
  } else if (i.name() == "sqrt") {
    f.compute(by_precision(f.type, [](auto a) { return canonical(std::sqrt(a)); }));
  } else {
    f.compute(by_precision(f.type, [](auto a) { return canonical(1 / std::sqrt(a)); }));
  }
}

template <f32 (*function)(f32)>
void decode_transcendental(Instruction& i) {
  const FloatInstruction f(i);
  if (f.type.wide() || !i.take("approx")) throw Unsupported();
  i.unit = Unit::special;
  const LaneFunction each = [](const Inputs& in, const Mode&) -> u64 {
    return bits_of(canonical(function(as_f32(in.a))));
  };
  f.write(i.code.each_lane(each, {}, false, f.read(1)));
}

void decode_float_sign(Instruction& i) {
  const FloatInstruction f(i);
  i.unit = Unit::none;  // a GPU does these on the way into another instruction
  if (i.name() == "neg") {
    f.compute(by_precision(f.type, [](auto a) { return canonical(-a); }));
  } else if (i.name() == "abs") {
    f.compute(by_precision(f.type, [](auto a) { return canonical(std::abs(a)); }));
  } else {
    f.compute(by_precision(f.type, [](auto a, auto b) { return std::copysign(b, a); }));
  }
}

/// A number wins over a NaN, and -0 is below +0.
template <bool most, class T>
T float_extreme(T a, T b) {
  const T tie = std::bit_cast<T>(most ? bits_of(a) & bits_of(b) : bits_of(a) | bits_of(b));
  const T winner = ((most ? a > b : a < b) | (b != b)) ? a : b;
  return canonical(a == b ? tie : winner);
}

void decode_float_extreme(Instruction& i) {
  const FloatInstruction f(i);
  if (i.argument_count() != 3) throw Unsupported();
  const Operation operation =
      i.name() == "max" ? by_precision(f.type, [](auto a, auto b) { return float_extreme<true>(a, b); })
                        : by_precision(f.type, [](auto a, auto b) { return float_extreme<false>(a, b); });
  if (!i.take("NaN")) return f.compute(operation);
  const Value a = f.read(1);
  const Value b = f.read(2);
  const LaneFunction nan_wins = [](const Inputs& in, const Mode&) -> u64 {
    return std::isnan(as_f32(in.a)) || std::isnan(as_f32(in.b)) ? 0x7FFFFFFF : in.c;
  };
  f.write(i.code.each_lane(nan_wins, {}, false, a, b, i.code.apply(operation, a, b)));
}

}  // namespace

Operation fused_multiply_add(bool wide, Negated negated) {
  if (negated == Negated::product) {
    return by_width<f32, f64>(wide, [](auto a, auto b, auto c) { return canonical(std::fma(-a, b, c)); });
  }
  if (negated == Negated::addend) {
    return by_width<f32, f64>(wide, [](auto a, auto b, auto c) { return canonical(std::fma(a, b, -c)); });
  }
  return by_width<f32, f64>(wide, [](auto a, auto b, auto c) { return canonical(std::fma(a, b, c)); });
}

Value flush_subnormal(Builder& code, Value value) {
  return code.apply(lanewise([](u32 a) { return (a & 0x7F800000) == 0 ? a & 0x80000000 : a; }), value);
}

void add_floats(Decoders& decoders) {
  auto& table = decoders.single_and_double;
  table["add"] = decode_float_add;
  table["sub"] = decode_float_subtract;
  table["mul"] = decode_float_multiply;
  table["fma"] = table["mad"] = decode_fma;
  table["div"] = decode_float_divide;
  table["rcp"] = table["sqrt"] = table["rsqrt"] = decode_root_or_reciprocal;
  table["sin"] = decode_transcendental<sinf>;
  table["cos"] = decode_transcendental<cosf>;
  table["lg2"] = decode_transcendental<log2f>;
  table["ex2"] = decode_transcendental<exp2f>;
  table["tanh"] = decode_transcendental<tanhf>;
  table["neg"] = table["abs"] = table["copysign"] = decode_float_sign;
  table["min"] = table["max"] = decode_float_extreme;
}

}  // namespace overlab::ptx
