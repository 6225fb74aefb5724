#pragma once

#include "sim/ptx/decode/step.h"

/// Half, bfloat, single and double precision, one value at a time and in any rounding mode.
namespace overlab::ptx {

/// Exact. Only the type's low bits of `bits` count.
f64 to_double(u64 bits, Type type);
/// A NaN becomes the one that a GPU makes.
u64 from_double(f64 value, Type type, Rounding rounding = Rounding::nearest);
u64 from_integer(bool negative, u64 magnitude, Type type, Rounding rounding);

/// A subnormal becomes a zero of its sign.
u64 flush_subnormal(u64 bits, Type type);
/// `.sat` and `.relu`.
f64 clamp_result(f64 value, const Mode& mode);
/// `a * b + c` of halves or bfloats, in a form that `from_double` rounds as it would the exact one.
f64 half_multiply_add(f64 a, f64 b, f64 c);

}  // namespace overlab::ptx
