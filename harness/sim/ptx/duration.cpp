// A launch takes as long as whichever resource it needs most: memory bandwidth, instruction issue,
// its blocks' own latency, or atomics on one address. The figures are an H100's.
#include "sim/ptx/duration.h"

#include <algorithm>
#include <cmath>

namespace overlab::ptx {
namespace {

constexpr double launch_ns = 1500;
constexpr double gpu_multiprocessors = 132;
constexpr double memory_bytes_per_ns = 2600;
constexpr double cache_bytes_per_ns = 7000;
constexpr double same_address_atomic_ns = 1;

/// The cycles for which a warp instruction occupies a multiprocessor, by Unit.
constexpr std::array<double, unit_count> occupied_cycles = {0,   0.3,  0.25, 0.5, 2, 5, 15,
                                                            0.3, 0.25, 1,    1,   4, 4, 8};

}  // namespace

std::uint64_t predict_duration(const Kernel&, const Launch&, const Counters& counters) {
  const double blocks = std::max<double>(counters.blocks, 1);
  const double busy_multiprocessors = std::min(blocks, gpu_multiprocessors);
  const double warps_per_block = std::max(counters.warps / blocks, 1.0);
  const double resident_blocks =
      std::min(blocks, gpu_multiprocessors * std::min(std::floor(64 / warps_per_block), 32.0));

  double issue_cycles = 0;
  for (std::size_t unit = 0; unit < unit_count; ++unit) {
    issue_cycles += counters.instructions[unit] * occupied_cycles[unit];
  }
  const double longest_block_ns =
      counters.longest_block_cycles / cycles_per_ns + counters.longest_block_sleep_ns;
  const double all_blocks_ns =
      counters.total_block_cycles / cycles_per_ns + counters.total_block_sleep_ns;

  return launch_ns +
         std::max({
             (counters.distinct_bytes_read + counters.distinct_bytes_written) / memory_bytes_per_ns,
             (counters.sectors_read + counters.sectors_written) * 32 / cache_bytes_per_ns,
             issue_cycles / busy_multiprocessors / cycles_per_ns,
             longest_block_ns,
             all_blocks_ns / resident_blocks,
             counters.hottest_address_instructions * same_address_atomic_ns,
         });
}

}  // namespace overlab::ptx
