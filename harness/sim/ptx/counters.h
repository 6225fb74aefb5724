#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace overlab::ptx {

/// The part of a multiprocessor that an instruction keeps busy.
enum class Unit : std::uint8_t {
  /// Moves, parameter loads and the like, which ptxas mostly removes.
  none,
  integer,
  /// Single and half precision.
  float32,
  float64,
  /// Reciprocals, roots, sines, logarithms and conversions.
  special,
  /// A quotient, remainder or exact root of up to 32 bits: some twenty machine instructions.
  divide32,
  divide64,
  /// Branches and calls.
  control,
  barrier,
  /// Shuffles, votes, matches and warp reductions.
  shuffle,
  /// Loads and stores, in any space.
  memory,
  atomic,
  texture,
  tensor,
};
inline constexpr std::size_t unit_count = static_cast<std::size_t>(Unit::tensor) + 1;

/// The clock that `clock64` reads and that latencies are in.
inline constexpr double cycles_per_ns = 1.5;

/// What a block's cycles allow for each wait for global memory.
inline constexpr std::uint32_t global_load_cycles = 300;

/// Global memory moves in pieces of this size.
inline constexpr std::uint64_t sector_bytes = 32;

/// What a launch did, for the duration model. Sums are over the whole grid.
struct Counters {
  std::uint64_t blocks = 0;
  std::uint64_t warps = 0;
  /// Warp instructions, by Unit. A warp whose lanes have parted runs each side.
  std::array<std::uint64_t, unit_count> instructions = {};

  /// The distinct 32-byte sectors of each warp instruction in global memory, added up.
  std::uint64_t sectors_read = 0;
  std::uint64_t sectors_written = 0;
  /// The bytes in the footprint.
  std::uint64_t distinct_bytes_read = 0;
  std::uint64_t distinct_bytes_written = 0;
  /// The sectors that they lie in: the least that has to come from memory or go to it.
  std::uint64_t distinct_sectors_read = 0;
  std::uint64_t distinct_sectors_written = 0;
  /// Warp instructions in shared and in local memory. One whose lanes meet in a bank of shared
  /// memory counts once for each turn that they take.
  std::uint64_t shared_accesses = 0;
  std::uint64_t local_accesses = 0;

  /// Threads' atomic updates.
  std::uint64_t global_atomics = 0;
  std::uint64_t shared_atomics = 0;
  /// On the global address that got the most: threads' updates, and how many are left once a
  /// warp has merged its own, as it can for integers.
  std::uint64_t hottest_address_atomics = 0;
  std::uint64_t hottest_address_instructions = 0;

  /// A warp's latency is the time that it would take alone: its chains of dependent instructions,
  /// and its waits at barriers. A block's is that of its longest warp. Neither includes sleep.
  std::uint64_t longest_block_cycles = 0;
  std::uint64_t total_block_cycles = 0;
  /// Time in `__nanosleep` and in loops that wait on a clock, likewise.
  std::uint64_t longest_block_sleep_ns = 0;
  std::uint64_t total_block_sleep_ns = 0;

  std::uint64_t printf_calls = 0;
  std::uint64_t heap_calls = 0;

  std::uint64_t of(Unit unit) const { return instructions[static_cast<std::size_t>(unit)]; }
  bool operator==(const Counters&) const = default;
};

}  // namespace overlab::ptx
