// Half precision and bfloat, alone or in pairs. Each value goes through a double.
#include <cmath>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/floats.h"
#include "sim/ptx/instructions/formats.h"

namespace overlab::ptx {
namespace {

enum HalfOperation : u8 {
  half_add,
  half_sub,
  half_mul,
  /// In the order of Negated.
  half_fma,
  half_fma_less_product,
  half_fma_less_addend,
  half_neg,
  half_abs,
  half_ex2,
  half_tanh,
  half_min,
  half_max,
  /// With `.NaN`.
  half_min_or_nan,
  half_max_or_nan,
};

f64 compute_half(u8 operation, f64 a, f64 b, f64 c) {
  switch (operation) {
    case half_add:
      return half_multiply_add(a, 1, b);
    case half_sub:
      return half_multiply_add(b, -1, a);
    case half_mul:
      return a * b;
    case half_fma:
      return half_multiply_add(a, b, c);
    case half_fma_less_product:
      return half_multiply_add(-a, b, c);
    case half_fma_less_addend:
      return half_multiply_add(a, b, -c);
    case half_neg:
      return -a;
    case half_abs:
      return std::abs(a);
    case half_ex2:
      return std::exp2(a);
    case half_tanh:
      return std::tanh(a);
    default:
      if (operation >= half_min_or_nan && std::isunordered(a, b)) return NAN;
      if (std::isunordered(a, b)) return std::isnan(a) ? b : a;
      const bool a_is_less = a < b || (a == b && std::signbit(a));
      return a_is_less == (operation == half_min || operation == half_min_or_nan) ? a : b;
  }
}

u64 run_halves(const Inputs& in, const Mode& mode) {
  const auto flushed = [&](u64 bits) { return mode.ftz ? flush_subnormal(bits, mode.type) : bits; };
  u64 result = 0;
  for (u32 shift = 0; shift < 8 * mode.type.bytes(); shift += 16) {
    const auto value = [&](u64 bits) { return to_double(flushed(bits >> shift), mode.type); };
    f64 exact = compute_half(mode.variant, value(in.a), value(in.b), value(in.c));
    // What counts as subnormal is decided at full precision, as for singles.
    if (mode.ftz) {
      const u64 doubled = from_double(2 * std::abs(exact), mode.type);
      if (flush_subnormal(doubled / 2, mode.type) == 0) exact = std::copysign(0.0, exact);
    }
    result |= from_double(clamp_result(exact, mode), mode.type) << shift;
  }
  return result;
}

template <HalfOperation operation>
void decode_half(Instruction& i) {
  Mode mode = {.type = i.take_type(),
               .variant = operation,
               .ftz = i.take("ftz"),
               .saturate = i.take("sat"),
               .relu = i.take("relu")};
  if (operation >= half_min && i.take("NaN")) mode.variant += half_min_or_nan - half_min;
  const bool fusable = !i.take("rn") && operation <= half_mul && !mode.saturate;
  i.unit = i.take("approx") ? Unit::special : Unit::float32;
  const auto source = [&](std::size_t k) {
    return k < i.argument_count() ? i.read(k, mode.type) : Value();
  };
  const Value result = i.code.each_lane(run_halves, mode, false, source(1), source(2), source(3));
  if (fusable) {
    i.code.segment().steps.back().role = operation == half_add   ? Role::add
                                         : operation == half_sub ? Role::subtract
                                                                 : Role::multiply;
  }
  i.write(result);
}

}  // namespace

void make_halves_fused(Step& step, Negated negated) {
  step.mode.variant = half_fma + static_cast<u8>(negated);
}

void add_halves(Decoders& decoders) {
  decoders.half = {{"add", decode_half<half_add>}, {"sub", decode_half<half_sub>},
                   {"mul", decode_half<half_mul>}, {"fma", decode_half<half_fma>},
                   {"neg", decode_half<half_neg>}, {"abs", decode_half<half_abs>},
                   {"ex2", decode_half<half_ex2>}, {"tanh", decode_half<half_tanh>},
                   {"min", decode_half<half_min>}, {"max", decode_half<half_max>}};
}

}  // namespace overlab::ptx
