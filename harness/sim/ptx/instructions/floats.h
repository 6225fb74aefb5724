#pragma once

#include "sim/ptx/decode/builder.h"

namespace overlab::ptx {

enum class Negated { neither, product, addend };

/// `a * b + c`, rounded once, in single or double precision.
Operation fused_multiply_add(bool wide, Negated negated);

/// `.ftz`: a subnormal single becomes a zero of its sign.
Value flush_subnormal(Builder& code, Value value);

/// Whichever NaN an operation on singles makes, a GPU gives this one. x86 would set the sign, and a
/// program would print "-nan".
inline f32 canonical(f32 value) { return value == value ? value : as_f32(0x7FFFFFFF); }
inline f64 canonical(f64 value) { return value; }

}  // namespace overlab::ptx
