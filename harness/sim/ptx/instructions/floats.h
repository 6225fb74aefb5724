#pragma once

#include "sim/ptx/decode/builder.h"

namespace overlab::ptx {

enum class Negated { neither, product, addend };

/// Turns the step of a sum into `in[0] * in[1] + in[2]`, rounded once.
void make_fused(Step& step, Negated negated);
void make_halves_fused(Step& step, Negated negated);

/// `.ftz`: a subnormal single becomes a zero of its sign.
Value flush_subnormal(Builder& code, Value value);

/// Whichever NaN an operation on singles makes, a GPU gives this one. x86 would set the sign, and a
/// program would print "-nan".
inline f32 canonical(f32 value) { return value == value ? value : as_f32(0x7FFFFFFF); }
inline f64 canonical(f64 value) { return value; }

}  // namespace overlab::ptx
