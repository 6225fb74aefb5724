#pragma once

#include <cstdint>

namespace overlab {

/// An index into one of a Trace's tables.
using Id = std::uint32_t;
inline constexpr Id none = ~Id{0};

/// A time since the trace began, or a duration.
using Nanos = std::int64_t;
inline constexpr Nanos microsecond = 1'000;
inline constexpr Nanos millisecond = 1'000'000;

constexpr double to_ms(Nanos time) { return static_cast<double>(time) / millisecond; }

}  // namespace overlab
