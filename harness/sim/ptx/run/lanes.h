#pragma once

#include <bit>

#include "sim/ptx/decode/step.h"

// The engine is compiled for any processor. A function marked so is compiled, with all that it
// calls inline, for one that has AVX2, and runs only after `has_avx2` has said yes.
#ifdef __x86_64__
#define OVERLAB_AVX2 [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]]
#else
#define OVERLAB_AVX2
#endif

// Before a loop over lanes whose turns do not depend on each other, even if its arrays are the
// same. Once vectorised, it is unrolled.
#ifdef __clang__
#define OVERLAB_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OVERLAB_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif

namespace overlab::ptx {

inline bool has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

template <Handler handler>
OVERLAB_AVX2 void with_avx2(const Step& step, Core& core, void* out) {
  handler(step, core, out);
}

/// A handler that is worth compiling twice.
template <Handler handler>
inline constexpr Handlers vectorised = {handler, with_avx2<handler>};

inline u32 first_lane(Mask mask) { return std::countr_zero(mask); }
inline bool has_lane(Mask mask, u32 lane) { return (mask >> lane & 1) != 0; }
inline u32 truth(bool holds) { return -static_cast<u32>(holds); }

/// The lanes of a mask, for a range `for`.
class Lanes {
 public:
  explicit Lanes(Mask mask) : rest_(mask) {}

  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  u32 operator*() const { return first_lane(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  Mask rest_;
};

/// Each lane's own bit. Compilers vectorise a loop over this, and not one with a shift.
inline constexpr Row lane_bits = [] {
  Row row = {};
  for (u32 lane = 0; lane < warp_size; ++lane) row.lanes[lane] = u32{1} << lane;
  return row;
}();

inline Mask lanes_where(const u32* predicate) {
  Mask mask = 0;
  OVERLAB_INDEPENDENT
  for (u32 lane = 0; lane < warp_size; ++lane) mask |= predicate[lane] & lane_bits.lanes[lane];
  return mask;
}

template <class T>
void copy_lanes(T* to, const T* from, Mask mask) {
  OVERLAB_INDEPENDENT
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const T taken = -static_cast<T>((mask & lane_bits.lanes[lane]) != 0);
    to[lane] = (from[lane] & taken) | (to[lane] & ~taken);
  }
}

inline void copy_lanes(void* to, const void* from, bool wide, Mask mask) {
  if (wide) {
    copy_lanes(static_cast<u64*>(to), static_cast<const u64*>(from), mask);
  } else {
    copy_lanes(static_cast<u32*>(to), static_cast<const u32*>(from), mask);
  }
}

}  // namespace overlab::ptx
