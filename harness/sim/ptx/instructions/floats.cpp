// Single and double precision. The host's own arithmetic does the work, with steps before and after
// it for a rounding mode and for `.sat`. An approximate instruction gets the nearest
// value that is cheap here, which is within the error that PTX allows it.
#include "sim/ptx/instructions/floats.h"

#include <cfenv>
#include <cmath>
#include <numbers>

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

f32 flushed(f32 value) {
  const u32 bits = bits_of(value);
  return as_f32((bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits);
}

/// With `.ftz`, a product is flushed if it is subnormal before it is rounded to a subnormal's few
/// digits, even if that would round it up. The same product at twice the size shows that.
f32 flushed_product(f32 result, f32 doubled) {
  return std::abs(doubled) < 0x1p-125F ? std::copysign(0.0F, result) : canonical(result);
}

template <int product_sign, int addend_sign>
Operation multiply_add(const Mode& mode) {
  const auto fused = [](auto a, auto b, auto c) {
    return canonical(std::fma(product_sign > 0 ? a : -a, b, addend_sign > 0 ? c : -c));
  };
  if (!mode.ftz) return by_precision(mode.type, fused);
  return lanewise([](f32 a, f32 b, f32 c) {
    const decltype(fused) fma;
    return flushed_product(fma(flushed(a), flushed(b), flushed(c)),
                           fma(2 * flushed(a), flushed(b), 2 * flushed(c)));
  });
}

Operation quotient_of(const Mode& mode) {
  if (!mode.ftz) return by_precision(mode.type, [](auto a, auto b) { return canonical(a / b); });
  return lanewise([](f32 a, f32 b) {
    return flushed_product(flushed(a) / flushed(b), 2 * flushed(a) / flushed(b));
  });
}

/// The parts that the instructions have in common.
class FloatInstruction {
 public:
  explicit FloatInstruction(Instruction& i)
      : type(i.take_type()),
        mode{.type = type, .ftz = i.take("ftz") && !type.wide()},
        i_(i),
        rounding_(i.take_rounding()) {
    i.unit = type.wide() ? Unit::float64 : Unit::float32;
  }

  Value source(std::size_t index) const {
    return index < i_.argument_count() ? i_.read(index, type) : Value();
  }
  Value flush(Value value) const {
    return mode.ftz && value ? flush_subnormal(i_.code, value) : value;
  }

  /// For an operation that sees to `.ftz` itself. `fusable` is its role if no rounding is named.
  void write(const Operation& operation, Value a, Value b = {}, Value c = {},
             Role fusable = Role::pure) const {
    Builder& code = i_.code;
    const bool directed = rounding_.value_or(Rounding::nearest) != Rounding::nearest;
    if (directed) code.add({.run = {set_rounding}, .mode = {.rounding = *rounding_}});
    Value result = code.apply(operation, a, b, c, rounding_ ? Role::pure : fusable);
    code.segment().steps.back().mode = mode;
    if (directed) code.add({.run = {set_rounding}});
    if (!type.wide() && i_.take("sat")) {
      result = code.apply(lanewise([](f32 x) { return x > 0 ? (x < 1 ? x : 1) : 0; }), result);
    }
    i_.write(result);
  }

  /// For one whose result is subnormal only if a source is.
  void write_of_flushed(const Operation& operation) const {
    write(operation, flush(source(1)), flush(source(2)));
  }

  const Type type;
  const Mode mode;

 private:
  Instruction& i_;
  std::optional<Rounding> rounding_;
};

void decode_float_add(Instruction& i) {
  const FloatInstruction f(i);
  const Operation operation =
      f.mode.ftz
          ? lanewise([](f32 a, f32 b) { return flushed(canonical(flushed(a) + flushed(b))); })
          : by_precision(f.type, [](auto a, auto b) { return canonical(a + b); });
  f.write(operation, f.source(1), f.source(2), {}, Role::add);
}

void decode_float_subtract(Instruction& i) {
  const FloatInstruction f(i);
  const Operation operation =
      f.mode.ftz
          ? lanewise([](f32 a, f32 b) { return flushed(canonical(flushed(a) - flushed(b))); })
          : by_precision(f.type, [](auto a, auto b) { return canonical(a - b); });
  f.write(operation, f.source(1), f.source(2), {}, Role::subtract);
}

void decode_float_multiply(Instruction& i) {
  const FloatInstruction f(i);
  const auto flushing = [](f32 a, f32 b) {
    return flushed_product(flushed(a) * flushed(b), 2 * flushed(a) * flushed(b));
  };
  const Operation operation =
      f.mode.ftz ? lanewise(flushing)
                 : by_precision(f.type, [](auto a, auto b) { return canonical(a * b); });
  f.write(operation, f.source(1), f.source(2), {}, Role::multiply);
}

void decode_fma(Instruction& i) {
  const FloatInstruction f(i);
  f.write(multiply_add<1, 1>(f.mode), f.source(1), f.source(2), f.source(3));
}

Unit division_unit(Type type, bool approximate) {
  return approximate ? Unit::special : type.wide() ? Unit::divide64 : Unit::divide32;
}

void decode_float_divide(Instruction& i) {
  const FloatInstruction f(i);
  const bool approximate = i.take("approx");
  i.unit = division_unit(f.type, approximate || i.take("full"));
  Value b = f.source(2);
  if (approximate) {  // it multiplies by a reciprocal, and that of a huge divisor is zero
    const auto overflowed = [](f32 x) { return std::abs(x) > 0x1p126F ? x * INFINITY : x; };
    b = i.code.apply(lanewise(overflowed), b);
  }
  f.write(quotient_of(f.mode), f.source(1), b);
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` use and give only the upper 32 bits.
u64 coarse_reciprocal(const Inputs& in, const Mode& mode) {
  const auto upper = [](u64 bits) {
    const bool subnormal = (bits >> 52 & 0x7FF) == 0;
    return bits & (subnormal ? u64{1} << 63 : ~u64{0} << 32);
  };
  const f64 a = as_f64(upper(in.a));
  const f64 result = 1 / (mode.variant != 0 ? std::sqrt(a) : a);
  return std::isnan(result) ? u64{0x7FFFFFFF} << 32 : upper(bits_of(result));
}

void decode_root_or_reciprocal(Instruction& i) {
  const bool coarse = i.peek_type().wide() && i.has("ftz");
  if (coarse && !i.has("approx")) throw Unsupported();
  const FloatInstruction f(i);
  i.unit = division_unit(f.type, i.take("approx"));
  if (coarse) {
    i.write(
        i.code.each_lane(coarse_reciprocal, {.variant = i.name() == "rsqrt"}, true, f.source(1)));
  } else if (i.name() == "rcp") {
    const Value one = i.code.literal(f.type.wide() ? bits_of(1.0) : bits_of(1.0F), f.type.wide());
    f.write(quotient_of(f.mode), one, f.source(1));
  } else if (i.name() == "sqrt") {
    f.write_of_flushed(by_precision(f.type, [](auto a) { return canonical(std::sqrt(a)); }));
  } else {
    f.write_of_flushed(by_precision(f.type, [](auto a) { return canonical(1 / std::sqrt(a)); }));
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
  i.write(f.flush(i.code.each_lane(each, {}, false, f.flush(f.source(1)))));
}

/// Every `expf` comes to this, so it is a series that vectorises. It is within 0.6 of a last place.
f32 power_of_two(f32 exponent) {
  constexpr f64 rounder = 0x1.8p52;  // a sum with it has the whole part in its lowest bits
  const f64 x = exponent > 129 ? 129 : exponent < -151 ? -151 : exponent;
  const f64 sum = x + rounder;
  const f64 y = (x - (sum - rounder)) * std::numbers::ln2;
  const f64 tail = 1.0 / 24 + y * (1.0 / 120 + y * (1.0 / 720 + y * (1.0 / 5040)));
  const f64 series = 1 + y * (1 + y * (1.0 / 2 + y * (1.0 / 6 + y * tail)));
  return canonical(static_cast<f32>(series * as_f64((bits_of(sum) + 1023) << 52)));
}

void decode_ex2(Instruction& i) {
  const FloatInstruction f(i);
  if (f.type.wide() || !i.take("approx")) throw Unsupported();
  i.unit = Unit::special;
  i.write(f.flush(i.code.apply(lanewise([](f32 a) { return power_of_two(a); }), f.source(1))));
}

void decode_float_sign(Instruction& i) {
  const FloatInstruction f(i);
  i.unit = Unit::none;  // a GPU does these on the way into another instruction
  if (i.name() == "neg") {
    f.write_of_flushed(by_precision(f.type, [](auto a) { return canonical(-a); }));
  } else if (i.name() == "abs") {
    f.write_of_flushed(by_precision(f.type, [](auto a) { return canonical(std::abs(a)); }));
  } else {
    f.write_of_flushed(by_precision(f.type, [](auto a, auto b) { return std::copysign(b, a); }));
  }
}

/// A number wins over a NaN, and -0 is below +0.
template <bool most, class T>
T float_extreme(T a, T b) {
  const T tie = std::bit_cast<T>(most ? bits_of(a) & bits_of(b) : bits_of(a) | bits_of(b));
  const T winner = ((most ? a > b : a < b) | std::isnan(b)) ? a : b;
  return canonical(a == b ? tie : winner);
}

void decode_float_extreme(Instruction& i) {
  const FloatInstruction f(i);
  if (i.argument_count() != 3) throw Unsupported();
  const Operation operation =
      i.name() == "max"
          ? by_precision(f.type, [](auto a, auto b) { return float_extreme<true>(a, b); })
          : by_precision(f.type, [](auto a, auto b) { return float_extreme<false>(a, b); });
  if (!i.take("NaN")) return f.write_of_flushed(operation);
  const Value a = f.flush(f.source(1));
  const Value b = f.flush(f.source(2));
  const LaneFunction nan_wins = [](const Inputs& in, const Mode&) -> u64 {
    return std::isnan(as_f32(in.a)) || std::isnan(as_f32(in.b)) ? 0x7FFFFFFF : in.c;
  };
  i.write(i.code.each_lane(nan_wins, {}, false, a, b, i.code.apply(operation, a, b)));
}

}  // namespace

void make_fused(Step& step, Negated negated) {
  if (step.mode.type.is_half()) return make_halves_fused(step, negated);
  step.run = (negated == Negated::product  ? multiply_add<-1, 1>(step.mode)
              : negated == Negated::addend ? multiply_add<1, -1>(step.mode)
                                           : multiply_add<1, 1>(step.mode))
                 .run;
}

Value flush_subnormal(Builder& code, Value value) {
  return code.apply(lanewise([](f32 a) { return flushed(a); }), value);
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
  table["ex2"] = decode_ex2;
  table["tanh"] = decode_transcendental<tanhf>;
  table["neg"] = table["abs"] = table["copysign"] = decode_float_sign;
  table["min"] = table["max"] = decode_float_extreme;
}

}  // namespace overlab::ptx
