#pragma once

#include <cmath>

#include "lab_api/definition.h"

// The elements of a job's buffers, as bits, whatever their type.
namespace overlab::lab {

inline std::uint64_t bits_at(const BufferInfo& buffer, const void* values, Size index) {
  const char* const element = static_cast<const char*>(values) + index * buffer.element_bytes;
  std::uint64_t wide = 0;
  std::uint32_t narrow = 0;
  if (buffer.is_wide()) {
    std::memcpy(&wide, element, sizeof wide);
    return wide;
  }
  std::memcpy(&narrow, element, sizeof narrow);
  return narrow;
}

/// An element that is filled with `unwritten_bits` or `poisoned_bits`.
inline std::uint64_t filled_with(const BufferInfo& buffer, std::uint32_t bits) {
  return buffer.is_wide() ? widened(bits) : bits;
}

/// Of a buffer of floats or doubles.
inline double real_of(const BufferInfo& buffer, std::uint64_t bits) {
  if (buffer.is_wide()) return bit_cast<double>(bits);
  return bit_cast<float>(static_cast<std::uint32_t>(bits));
}

inline double allowed_error(const BufferInfo& buffer, std::uint64_t expected) {
  return buffer.absolute_tolerance +
         buffer.relative_tolerance * std::abs(real_of(buffer, expected));
}

inline bool is_right(const BufferInfo& buffer, std::uint64_t expected, std::uint64_t actual) {
  if (expected == actual) return true;
  if (buffer.relative_tolerance == 0 && buffer.absolute_tolerance == 0) return false;
  const double error = std::abs(real_of(buffer, actual) - real_of(buffer, expected));
  return std::isfinite(error) && error <= allowed_error(buffer, expected);
}

struct Differences {
  Size first = 0;
  Size count = 0;
};

inline Differences differences(const BufferInfo& buffer, const void* expected, const void* actual) {
  Differences found;
  if (std::memcmp(expected, actual, buffer.bytes()) == 0) return found;
  for (Size index = 0; index < buffer.elements; ++index) {
    if (is_right(buffer, bits_at(buffer, expected, index), bits_at(buffer, actual, index)))
      continue;
    if (found.count++ == 0) found.first = index;
  }
  return found;
}

}  // namespace overlab::lab
