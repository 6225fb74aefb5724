// A launch takes a fixed time, and then as long as whichever resource it needs most. The constants
// are an H100's: its published sizes, and rates fitted to small kernels that each strain one thing.
#include "sim/ptx/duration.h"

#include <algorithm>
#include <cmath>

namespace overlab::ptx {
namespace {

constexpr double launch_ns = 900;
/// What a kernel takes longer if it prints at all.
constexpr double printing_ns = 21000;
constexpr double gpu_multiprocessors = 132;
constexpr double boosted_cycles_per_ns = 1.98;

/// The counters as the model needs them.
struct Work {
  explicit Work(const Counters& of)
      : counters(of),
        blocks(std::max<double>(of.blocks, 1)),
        warps(std::max<double>(of.warps, 1)),
        blocks_on_busiest(std::ceil(blocks / gpu_multiprocessors)),
        sectors(std::max<double>(of.sectors_read + of.sectors_written, 1)),
        distinct_sectors(of.distinct_sectors_read + of.distinct_sectors_written) {
    const double on_chip = of.shared_accesses + of.local_accesses;
    global_accesses = std::clamp(of.of(Unit::memory) - on_chip, sectors / 32, sectors);
    // A warp that reads 32 floats in a row touches four sectors, or five if they are not aligned.
    scattered_sectors = std::max(sectors - 5 * global_accesses, 0.0);
  }

  /// The time for which cycles summed over the grid keep the busiest multiprocessor occupied.
  double on_busiest(double cycles) const {
    return cycles * blocks_on_busiest / blocks / boosted_cycles_per_ns;
  }

  bool fits_in_l2() const { return distinct_sectors * sector_bytes <= 40e6; }

  const Counters& counters;
  double blocks;
  double warps;
  double blocks_on_busiest;
  double sectors;
  double distinct_sectors;
  double global_accesses = 0;  ///< warp instructions
  double scattered_sectors = 0;
};

/// Handing blocks to the multiprocessors.
double dispatch_ns(const Work& work) {
  constexpr double block_ns = 0.6;
  constexpr double warps_at_a_time = 16;
  return block_ns * std::max(work.blocks, work.warps / warps_at_a_time);
}

double issue_ns(const Work& work) {
  // The cycles for which a warp instruction occupies a multiprocessor, by Unit.
  constexpr std::array<double, unit_count> occupied_cycles = {0,    0.35, 0.25, 0.5,  2,    4, 15,
                                                              0.25, 1.5,  0.5,  0.25, 0.25, 4, 8};
  double cycles = 0;
  for (std::size_t unit = 0; unit < unit_count; ++unit) {
    cycles += work.counters.instructions[unit] * occupied_cycles[unit];
  }
  return work.on_busiest(cycles);
}

/// A multiprocessor's shared memory and L1 cache serve one row of banks or one line a cycle.
double first_level_ns(const Work& work) {
  constexpr double scattered_write_cycles = 4;
  constexpr double local_access_cycles = 8;
  constexpr double shared_atomic_cycles = 1.0 / 16;
  const Counters& counters = work.counters;
  const double cycles_per_scattered =
      (counters.sectors_read + scattered_write_cycles * counters.sectors_written) / work.sectors;
  return work.on_busiest(counters.shared_accesses + counters.shared_atomics * shared_atomic_cycles +
                         counters.local_accesses * local_access_cycles + work.global_accesses +
                         work.scattered_sectors * cycles_per_scattered);
}

double memory_ns(const Work& work) {
  constexpr double l2_bytes_per_ns = 5000;
  constexpr double memory_bytes_per_ns = 2800;
  // A sector that is used only in part tends to lie alone, and to open a page of memory for itself.
  constexpr double unused_byte_cost = 3;
  const double bytes = work.distinct_sectors * sector_bytes;
  if (work.fits_in_l2()) return bytes / l2_bytes_per_ns;
  const double used = work.counters.distinct_bytes_read + work.counters.distinct_bytes_written;
  return (used + (bytes - used) * unused_byte_cost) / memory_bytes_per_ns;
}

/// With too few warps to hide each other's waits, blocks take as long as their own chains of
/// instructions, and as many run at once as fit.
double latency_ns(const Work& work, double shared_bytes) {
  constexpr double l1_cycles = 80;
  constexpr double l2_cycles = 300;
  constexpr double memory_cycles = 800;
  constexpr double most_blocks = 32;
  constexpr double most_warps = 64;
  constexpr double shared_memory = 228 << 10;
  constexpr double reserved_per_block = 1 << 10;
  const Counters& counters = work.counters;

  // Loads that are waited for together take as long as the slowest, so misses count double.
  const double reads = std::max<double>(counters.sectors_read, 1);
  const double missing = std::min(2 * counters.distinct_sectors_read / reads, 1.0);
  const double load_cycles =
      std::lerp(l1_cycles, work.fits_in_l2() ? l2_cycles : memory_cycles, missing);
  const double loads_per_warp =
      work.global_accesses * counters.sectors_read / work.sectors / work.warps;
  const auto block_ns = [&](double cycles, double sleep_ns) {
    const double waits = std::min(0.95 * cycles / global_load_cycles, loads_per_warp);
    return (cycles + waits * (load_cycles - global_load_cycles)) / boosted_cycles_per_ns + sleep_ns;
  };

  const double fitting = std::min({most_blocks, most_warps * work.blocks / work.warps,
                                   shared_memory / (shared_bytes + reserved_per_block)});
  const double waves = work.blocks_on_busiest / std::max(std::floor(fitting), 1.0);
  return std::max(block_ns(counters.longest_block_cycles, counters.longest_block_sleep_ns),
                  waves * block_ns(counters.total_block_cycles / work.blocks,
                                   counters.total_block_sleep_ns / work.blocks));
}

/// The L2 cache makes atomic updates one at a time on an address, and a few at a time on a line.
double atomics_ns(const Counters& counters) {
  constexpr double same_address_ns = 1.2;
  constexpr double crowded_ns = 0.2;
  constexpr double crowded_addresses = 512;
  constexpr double spread_ns = 0.011;
  const double hottest = std::max<double>(counters.hottest_address_atomics, 1);
  const double addresses = std::max(counters.global_atomics / hottest, 1.0);
  const double each_ns =
      std::clamp(crowded_ns * crowded_addresses / addresses, spread_ns, crowded_ns);
  return std::max(counters.hottest_address_instructions * same_address_ns,
                  (counters.global_atomics - hottest) * each_ns);
}

}  // namespace

std::uint64_t predict_duration(const Kernel& kernel, const Launch& launch,
                               const Counters& counters) {
  const Work work(counters);
  return launch_ns + (counters.printf_calls > 0 ? printing_ns : 0) +
         std::max({dispatch_ns(work), issue_ns(work), first_level_ns(work), memory_ns(work),
                   latency_ns(work, kernel.static_shared_bytes + launch.dynamic_shared_bytes),
                   atomics_ns(counters)});
}

}  // namespace overlab::ptx
