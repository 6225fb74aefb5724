// `cvt`. The few forms that kernels use in their inner loops are vectorised.
#include <algorithm>
#include <cmath>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/floats.h"
#include "sim/ptx/instructions/formats.h"
#include "sim/ptx/instructions/lanewise.h"

namespace overlab::ptx {
namespace {

u64 largest_integer(Type type) { return low_bits(type.bits - type.is_signed()); }
s64 smallest_integer(Type type) { return type.is_signed() ? ~largest_integer(type) : 0; }

f64 float_source(u64 bits, const Mode& mode) {
  // Whatever PTX says, a GPU does not flush a single on its way to a half.
  const bool to_half = mode.type == Type{Type::floating, 16};
  const bool flush = mode.ftz && mode.source_type == f32_type && !to_half;
  const f64 value = to_double(flush ? flush_subnormal(bits, f32_type) : bits, mode.source_type);
  if (mode.variant == 0) return value;
  switch (mode.rounding) {
    case Rounding::zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

u64 saturate_integer(const Inputs& in, const Mode& mode) {
  const u64 value = extend(in.a, mode.source_type);
  if (mode.source_type.is_signed() && static_cast<s64>(value) < 0) {
    return std::max<s64>(value, smallest_integer(mode.type));
  }
  return std::min(value, largest_integer(mode.type));
}

u64 integer_to_float(const Inputs& in, const Mode& mode) {
  const u64 value = extend(in.a, mode.source_type);
  const bool negative = mode.source_type.is_signed() && static_cast<s64>(value) < 0;
  if (mode.saturate) return from_double(!negative && value > 0, mode.type);
  return from_integer(negative, negative ? -value : value, mode.type, mode.rounding);
}

u64 float_to_integer(const Inputs& in, const Mode& mode) {
  const f64 value = float_source(in.a, mode);
  const Type type = mode.type;
  if (std::isnan(value)) {
    return type.wide() || mode.source_type.wide() ? extend(u64{1} << (type.bits - 1), type) : 0;
  }
  if (value >= static_cast<f64>(largest_integer(type))) return largest_integer(type);
  if (value <= static_cast<f64>(smallest_integer(type))) return smallest_integer(type);
  return value < 0 ? static_cast<s64>(value) : static_cast<u64>(value);
}

u64 float_to_float(const Inputs& in, const Mode& mode) {
  const auto convert = [&](u64 bits) {
    const u64 result =
        from_double(clamp_result(float_source(bits, mode), mode), mode.type, mode.rounding);
    return mode.ftz && mode.type == f32_type ? flush_subnormal(result, f32_type) : result;
  };
  return mode.type.pair ? convert(in.a) << 16 | convert(in.b) : convert(in.a);
}

template <Rounding rounding, class T>
T whole_number(T value) {
  if constexpr (rounding == Rounding::zero) return std::trunc(value);
  if constexpr (rounding == Rounding::down) return std::floor(value);
  if constexpr (rounding == Rounding::up) return std::ceil(value);
  return std::nearbyint(value);
}

/// A NaN becomes 0 from a single, and the lowest integer from a double.
template <class T>
s32 saturated_s32(T a) {
  const s32 inside = static_cast<s32>(std::abs(a) < 0x1p31F ? a : 0);
  const bool lowest = sizeof(T) == 8 ? !(a > -0x1p31F) : a <= -0x1p31F;
  return inside | (truth(a >= 0x1p31F) & INT32_MAX) | (truth(lowest) & 0x80000000);
}

/// Casts and `floorf` and its like, which the maths library also reduces its arguments with.
template <Rounding rounding>
std::optional<Operation> quick_rounding(Type to, Type from) {
  if (from != f32_type && from != f64_type) return std::nullopt;
  if (to == s32_type) {
    return by_width<f32, f64>(from.wide(),
                              [](auto a) { return saturated_s32(whole_number<rounding>(a)); });
  }
  if (to != f32_type || from != f32_type) return std::nullopt;
  return lanewise([](f32 a) { return canonical(whole_number<rounding>(a)); });
}

std::optional<Operation> quick_conversion(const Mode& mode) {
  const Type to = mode.type;
  const Type from = mode.source_type;
  const bool to_whole = mode.variant != 0;
  if (mode.ftz || mode.relu) return std::nullopt;
  if (mode.saturate) {  // every `expf` has one
    if (to != f32_type || from != f32_type || to_whole) return std::nullopt;
    return lanewise([](f32 a) { return a > 0 ? (a < 1 ? a : 1) : 0; });
  }
  if (to_whole) {
    constexpr std::array by_rounding = {
        quick_rounding<Rounding::nearest>, quick_rounding<Rounding::zero>,
        quick_rounding<Rounding::down>, quick_rounding<Rounding::up>};
    return by_rounding[static_cast<std::size_t>(mode.rounding)](to, from);
  }
  if (mode.rounding != Rounding::nearest) return std::nullopt;
  const bool from_u32 = from == Type{Type::unsigned_integer, 32};
  if (to == f32_type) {
    if (from == s32_type) return lanewise([](s32 a) { return static_cast<f32>(a); });
    if (from_u32) return lanewise([](u32 a) { return static_cast<f32>(a); });
    if (from == f64_type) return lanewise([](f64 a) { return canonical(static_cast<f32>(a)); });
  }
  if (to == f64_type) {
    if (from == s32_type) return lanewise([](s32 a) { return static_cast<f64>(a); });
    if (from_u32) return lanewise([](u32 a) { return static_cast<f64>(a); });
    if (from == f32_type) return lanewise([](f32 a) { return static_cast<f64>(a); });
  }
  return std::nullopt;
}

/// To the nearest value with ten bits of fraction, a tie going away from zero.
void decode_to_tf32(Instruction& i) {
  const LaneFunction round = [](const Inputs& in, const Mode&) -> u64 {
    return (std::isfinite(as_f32(in.a)) ? in.a + 0x1000 : in.a) & 0xFFFFE000;
  };
  if (!i.take("rna")) throw Unsupported();
  i.write(i.code.each_lane(round, {}, false, i.read(1, i.take_type())));
}

void decode_cvt(Instruction& i) {
  if (i.take("tf32")) return decode_to_tf32(i);
  const std::optional<u8> to_whole = i.take_any({"rni", "rzi", "rmi", "rpi"});
  const Mode mode = {.type = i.take_type(),
                     .source_type = i.take_type(),
                     .rounding = to_whole ? static_cast<Rounding>(*to_whole)
                                          : i.take_rounding().value_or(Rounding::nearest),
                     .variant = to_whole.has_value(),
                     .ftz = i.take("ftz"),
                     .saturate = i.take("sat"),
                     .relu = i.take("relu")};
  const Type to = mode.type;
  const Type from = mode.source_type;
  if (from.pair) throw Unsupported();
  i.unit = to.is_float() || from.is_float() ? Unit::special : Unit::none;

  Value result;
  if (!to.is_float() && !from.is_float() && !mode.saturate) {
    result = i.code.resize(i.read_extended(1, from), to.wide(), from.is_signed());
    result = i.code.extend(result, to);
  } else if (const std::optional<Operation> quick = quick_conversion(mode)) {
    result = i.code.apply(*quick, i.read(1, from));
  } else {
    const LaneFunction function = from.is_float()
                                      ? (to.is_float() ? float_to_float : float_to_integer)
                                      : (to.is_float() ? integer_to_float : saturate_integer);
    result = i.code.each_lane(function, mode, to.wide(), i.read(1, from),
                              to.pair ? i.read(2, from) : Value());
  }
  i.write(i.argument(0), result, to.is_signed());
}

}  // namespace

void add_conversions(Decoders& decoders) { decoders.any_type["cvt"] = decode_cvt; }

}  // namespace overlab::ptx
