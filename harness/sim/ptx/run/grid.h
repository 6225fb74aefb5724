#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "sim/ptx/decode/function.h"
#include "sim/ptx/launch.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {

/// What every core of a launch shares.
struct Grid {
  Grid(const Program& program, const Kernel& kernel, const Launch& launch, Host& host);

  /// The host's, and the engine's own counter for grid syncs.
  std::optional<Allocation> allocation_near(u64 address);
  /// What the function's constant bank holds in this launch.
  std::vector<Row> constants(const Function& function) const;
  Dim3 block_index(u64 block) const;
  Dim3 thread_index(u32 thread) const;

  const Program& program;
  const Entry& entry;
  const Launch& launch;
  const u64 blocks;
  const u32 threads_per_block;
  const u32 warps_per_block;
  const u32 shared_bytes;
  const bool avx2;
  /// Each warp's thread bank, one after another.
  std::vector<Row> thread_banks;

  Host& host;
  /// The host is called by one thread at a time.
  std::mutex host_mutex;

 private:
  u64 value_of(const Constant& constant) const;
  u32 value_of(LaunchValue value) const;

  alignas(16) std::array<std::byte, 16> grid_sync_ = {};
};

}  // namespace overlab::ptx
