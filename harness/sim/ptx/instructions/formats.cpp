#include "sim/ptx/instructions/formats.h"

#include <algorithm>
#include <cmath>

namespace overlab::ptx {
namespace {

struct FloatFormat {
  explicit FloatFormat(Type type)
      : fraction_bits(type.bits == 64             ? 52
                      : type.bits == 32           ? 23
                      : type.kind == Type::bfloat ? 7
                                                  : 10),
        bias(low_bits(type.bits - 2 - fraction_bits)),
        sign(u64{1} << (type.bits - 1)),
        infinity((sign - 1) & ~low_bits(fraction_bits)) {}

  int fraction_bits;
  int bias;
  u64 sign;
  u64 infinity;
};

/// Of `magnitude * 2^exponent`.
u64 encode(bool negative, u64 magnitude, int exponent, Type type, Rounding rounding) {
  const FloatFormat format(type);
  const u64 sign = negative ? format.sign : 0;
  if (magnitude == 0) return sign;
  const int top = static_cast<int>(std::bit_width(magnitude)) - 1 + exponent;
  const int scale = std::max(top, 1 - format.bias);
  const int dropped_bits = scale - format.fraction_bits - exponent;
  const bool away = rounding == (negative ? Rounding::down : Rounding::up);

  u64 kept = 0;
  if (dropped_bits <= 0) {
    kept = magnitude << -dropped_bits;
  } else if (dropped_bits >= 64) {
    kept = away;
  } else {
    kept = magnitude >> dropped_bits;
    const u64 dropped = magnitude & low_bits(dropped_bits);
    const u64 half = u64{1} << (dropped_bits - 1);
    kept += rounding == Rounding::nearest ? dropped + kept % 2 > half : away && dropped != 0;
  }
  // The leading one of `kept` adds the last 1 to the exponent's field.
  const u64 field = std::min(scale, format.bias + 1) + format.bias - 1;
  const u64 bits = (field << format.fraction_bits) + kept;
  if (bits < format.infinity) return sign | bits;
  return sign | (rounding == Rounding::nearest || away ? format.infinity : format.infinity - 1);
}

}  // namespace

f64 to_double(u64 bits, Type type) {
  if (type.bits == 64) return as_f64(bits);
  if (type.bits == 32) return as_f32(bits);
  if (type.kind == Type::bfloat) return as_f32(bits << 16);
  const u64 magnitude = bits & 0x7FFF;
  const f64 value = magnitude > 0x7C00    ? NAN
                    : magnitude == 0x7C00 ? INFINITY
                    : magnitude < 0x400   ? magnitude * 0x1p-24
                                          : as_f64(magnitude << 42) * 0x1p1008;
  return (bits & 0x8000) != 0 ? -value : value;
}

u64 from_double(f64 value, Type type, Rounding rounding) {
  if (type.bits == 64) return bits_of(value);
  const FloatFormat format(type);
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return format.sign - 1;
  if (std::isinf(value)) return format.infinity | (negative ? format.sign : 0);
  const int field = bits_of(value) >> 52 & 0x7FF;
  const u64 magnitude = (bits_of(value) & low_bits(52)) | u64{field != 0} << 52;
  return encode(negative, magnitude, std::max(field, 1) - 1075, type, rounding);
}

u64 from_integer(bool negative, u64 magnitude, Type type, Rounding rounding) {
  return encode(negative, magnitude, 0, type, rounding);
}

u64 flush_subnormal(u64 bits, Type type) {
  const FloatFormat format(type);
  return (bits & format.infinity) == 0 ? bits & format.sign : bits;
}

f64 clamp_result(f64 value, const Mode& mode) {
  if (mode.saturate) return value > 0 ? std::min(value, 1.0) : 0;
  return mode.relu && value <= 0 ? 0 : value;
}

f64 half_multiply_add(f64 a, f64 b, f64 c) {
  // The product is exact. If the sum is not, making it odd keeps a second rounding right.
  const f64 product = a * b;
  const f64 sum = product + c;
  const f64 part = sum - product;
  const f64 error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || bits_of(sum) % 2 != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

}  // namespace overlab::ptx
