#include "model/footprint.h"

#include <algorithm>
#include <bit>

namespace overlab::model {
namespace {

/// Bytes that take more accesses than this are scattered.
constexpr std::size_t most_strides = 64;

/// Whether `holds(bytes)` is true for some run of the access, cut to the range.
bool any_run_within(const Access& access, ByteRange range, auto holds) {
  range = {std::max(range.begin, access.address), std::min(range.end, access.end())};
  if (range.begin >= range.end || access.size == 0) return false;
  if (most_runs(access) == 1) return holds(range);
  const std::uint64_t offset = range.begin - access.address;
  for (std::uint64_t row = offset < access.size ? 0 : (offset - access.size) / access.pitch + 1;
       row < access.rows; ++row) {
    const std::uint64_t begin = access.address + row * access.pitch;
    if (begin >= range.end) break;
    const ByteRange run{std::max(begin, range.begin), std::min(begin + access.size, range.end)};
    if (has_row(access, row) && holds(run)) return true;
  }
  return false;
}

/// Makes the run the access's next row, if it has a row's size and lies where the next would.
bool add_row(Access& access, ByteRange run) {
  if (run.size() != access.size) return false;
  if (access.rows == 1) access.pitch = run.begin - access.address;
  if (run.begin != access.address + access.rows * access.pitch) return false;
  ++access.rows;
  return true;
}

Access scattered(std::uint64_t address, std::uint64_t unit, std::span<const std::uint64_t> bits,
                 AccessKind kind) {
  for (; bits.front() == 0; bits = bits.subspan(1)) address += 64 * unit;
  while (bits.back() == 0) bits = bits.first(bits.size() - 1);
  return {.address = address,
          .size = unit,
          .pitch = unit,
          .rows = static_cast<std::uint32_t>(bits.size() * 64 - std::countl_zero(bits.back())),
          .kind = kind,
          .mask = RowMask(bits)};
}

}  // namespace

bool touches(const Access& access, ByteRange range) {
  return any_run_within(access, range, [](ByteRange) { return true; });
}

bool meet(const Access& one, const Access& other, ByteRange range) {
  range = {std::max(range.begin, other.address), std::min(range.end, other.end())};
  return any_run_within(one, range, [&](ByteRange run) { return touches(other, run); });
}

std::uint64_t find_bit(std::span<const std::uint64_t> bits, std::uint64_t from, bool value) {
  for (; from < bits.size() * 64; from = (from / 64 + 1) * 64) {
    const std::uint64_t rest = (value ? bits[from / 64] : ~bits[from / 64]) >> (from % 64);
    if (rest != 0) return from + std::countr_zero(rest);
  }
  return bits.size() * 64;
}

std::vector<Access> accesses_from_bitmap(std::uint64_t address, std::uint64_t unit,
                                         std::span<const std::uint64_t> bits, AccessKind kind) {
  std::vector<Access> accesses;
  for (std::uint64_t first = find_bit(bits, 0, true); first < bits.size() * 64;) {
    const std::uint64_t end = find_bit(bits, first, false);
    const ByteRange run{address + first * unit, address + end * unit};
    if (accesses.empty() || !add_row(accesses.back(), run)) {
      if (accesses.size() == most_strides) return {scattered(address, unit, bits, kind)};
      accesses.push_back({.address = run.begin, .size = run.size(), .kind = kind});
    }
    first = find_bit(bits, end, true);
  }
  return accesses;
}

}  // namespace overlab::model
