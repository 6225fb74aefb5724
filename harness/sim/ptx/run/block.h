#pragma once

#include <unordered_set>

#include "sim/ptx/run/warp.h"

namespace overlab::ptx {

/// A thread block. Its warps take turns, in order, each until it has to wait.
class Block {
 public:
  explicit Block(const Grid& grid);

  /// Makes it the block with this number in the grid, with its shared memory zero.
  void start(const Grid& grid, u64 number);
  /// True when it has ended, and false when it waits for another block. Throws Failure.
  bool run(Core& core);
  /// Whether it only repeats itself, and will until another block changes global memory.
  bool stuck(const Core& core) const { return repeats_.found && repeats_.changes == core.changes; }
  [[noreturn]] void fail_as_stuck(Core& core);

  const Dim3& index() const { return index_; }

  /// A warp sets this when it spins on global memory.
  bool waits_on_others = false;

 private:
  struct Barrier {
    /// The warps that wait there.
    Mask warps = 0;
    u32 arrived_warps = 0;
    Arrival sum;
    WarpTime latest;
  };

  void enter(Core& core);
  void arrive(Core& core, Warp& warp);
  void try_barrier(Core& core, Barrier& barrier);
  void finish(Core& core) const;
  void look_for_repeats(Core& core);

  Dim3 index_ = {};
  std::array<Row, block_rows> bank_ = {};
  std::vector<std::byte> shared_;
  std::vector<Warp> warps_;
  /// The warps that have not ended, and those of them that are not at a barrier.
  Mask live_ = 0;
  Mask runnable_ = 0;
  std::array<Barrier, 16> barriers_;
  bool used_barriers_ = false;

  /// Hashes of the block's state since global memory last changed.
  struct Repeats {
    u64 changes = ~u64{0};
    u64 rounds = 0;
    std::unordered_set<u64> hashes;
    bool found = false;
    bool read_global = false;
  } repeats_;
};

}  // namespace overlab::ptx
