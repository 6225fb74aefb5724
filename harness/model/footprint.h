#pragma once

#include <span>
#include <vector>

#include "model/trace/access.h"

// Working with the bytes of accesses that have gaps, without listing them one by one.
namespace overlab::model {

/// How many separate runs of bytes the access may have.
inline std::uint32_t most_runs(const Access& access) {
  return access.mask.empty() && access.pitch <= access.size ? 1 : access.rows;
}

inline bool has_row(const Access& access, std::uint64_t row) {
  return access.mask.empty() || (access.mask.words()[row / 64] >> (row % 64) & 1) != 0;
}

/// Calls `visit(ByteRange)` for each run.
void for_each_run(const Access& access, auto visit) {
  if (access.size == 0) return;
  if (most_runs(access) == 1) return visit(access.extent());
  for (std::uint64_t row = 0; row < access.rows; ++row) {
    const std::uint64_t begin = access.address + row * access.pitch;
    if (has_row(access, row)) visit(ByteRange{begin, begin + access.size});
  }
}

/// Whether the access touches a byte of the range.
bool touches(const Access& access, ByteRange range);
/// Whether both touch one byte of the range.
bool meet(const Access& one, const Access& other, ByteRange range);

/// The first bit at or after `from` that has this value, or the number of bits.
std::uint64_t find_bit(std::span<const std::uint64_t> bits, std::uint64_t from, bool value);

/// The accesses that touch exactly the marked bytes: a few runs or strides where those do, and else
/// one with a mask. Bit `i` of `bits` stands for the `unit` bytes at `address + i * unit`.
std::vector<Access> accesses_from_bitmap(std::uint64_t address, std::uint64_t unit,
                                         std::span<const std::uint64_t> bits, AccessKind kind);

}  // namespace overlab::model
