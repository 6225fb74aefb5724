#pragma once

#include <memory>
#include <vector>

#include "sim/ptx/run/backup.h"
#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// Some blocks, run side by side on the chance that their order does not matter.
///
/// Each core notes what it reads and writes, saves each page before its first write, and puts off
/// reductions and printing. If no core touched a byte that another wrote, the result is just what
/// running the blocks in order would give. If one did, or a block failed or had to wait for
/// another, the wave is undone. So even a kernel with a race gives one result on any number of
/// cores.
class Wave {
 public:
  /// The blocks `first`, `first + stride` and so on.
  struct Blocks {
    u64 first = 0;
    u64 count = 0;
    u64 stride = 1;
  };

  enum class Outcome { independent, needs_order, over_limit };

  Wave(Grid& grid, Backup& backup) : grid_(grid), backup_(backup), touched_(grid, nullptr) {}

  /// `limit` is in warp instructions. `commit` or `undo` must follow.
  Outcome run(const Blocks& blocks, unsigned threads, u64 limit);
  u64 instructions() const;

  /// Makes it as if `main` had run the blocks.
  void commit(Core& main);
  void undo();

 private:
  /// What some consecutive blocks put off.
  struct Chunk {
    std::string printed;
    std::vector<Reduction> reductions;
  };

  void work(Core& core, const Blocks& blocks, u64 chunk_size);

  Grid& grid_;
  Backup& backup_;
  std::vector<std::unique_ptr<Core>> cores_;
  std::vector<Chunk> chunks_;
  std::atomic<u64> next_chunk_ = 0;
  std::atomic<bool> abandoned_ = false;
  Memory touched_;
};

}  // namespace overlab::ptx
