#include "sim/ptx/run/wave.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "sim/ptx/instructions/atomics.h"
#include "sim/ptx/run/block.h"

namespace overlab::ptx {
namespace {

/// More chunks share the work more evenly.
constexpr u64 chunks_per_core = 8;

}  // namespace

void Wave::work(Core& core, const Blocks& blocks, u64 chunk_size) try {
  Block block(grid_);
  for (u64 chunk = next_chunk_++; chunk < chunks_.size(); chunk = next_chunk_++) {
    const u64 end = std::min(blocks.count, (chunk + 1) * chunk_size);
    for (u64 i = chunk * chunk_size; i < end; ++i) {
      block.start(grid_, blocks.first + i * blocks.stride);
      if (!block.run(core)) throw NeedsOrder();
      core.check_limit();
    }
    chunks_[chunk] = {std::exchange(core.printed, {}), std::exchange(core.reductions, {})};
  }
} catch (...) {
  // Whatever it was happens again when the blocks run in order, unless a race caused it.
  abandoned_ = true;
  for (const std::unique_ptr<Core>& other : cores_) other->limit = 0;
}

Wave::Outcome Wave::run(const Blocks& blocks, unsigned threads, u64 limit) {
  const u64 chunk_size = std::max<u64>(1, blocks.count / (threads * chunks_per_core));
  chunks_.resize(round_up(blocks.count, chunk_size) / chunk_size);
  while (cores_.size() < std::min<u64>(threads, chunks_.size())) {
    Core& core = *cores_.emplace_back(std::make_unique<Core>(grid_, &backup_));
    core.limit = limit;
    core.at_limit = [] { throw NeedsOrder(); };
  }
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < cores_.size(); ++i) {
        helpers.emplace_back([&, i] { work(*cores_[i], blocks, chunk_size); });
      }
    } catch (const std::system_error&) {
      // A sandbox may limit threads. Those that did start do all the chunks.
    }
    work(*cores_[0], blocks, chunk_size);
  }

  bool collided = false;
  for (const std::unique_ptr<Core>& core : cores_) {
    collided = collided || touched_.collides(core->memory);
    touched_.absorb(core->memory);
  }
  if (instructions() > limit) return Outcome::over_limit;
  return abandoned_ || collided || touched_.mixes_atomics() ? Outcome::needs_order
                                                            : Outcome::independent;
}

u64 Wave::instructions() const {
  u64 sum = 0;
  for (const std::unique_ptr<Core>& core : cores_) sum += core->instructions;
  return sum;
}

void Wave::commit(Core& main) {
  main.memory.absorb(touched_);
  main.instructions += instructions();
  for (const std::unique_ptr<Core>& core : cores_) add(main.counters, core->total());
  for (const Chunk& chunk : chunks_) {
    main.printed += chunk.printed;
    for (const Reduction& reduction : chunk.reductions) apply_reduction(main, reduction);
  }
  backup_.clear();
}

void Wave::undo() {
  touched_.restore(backup_);
  backup_.clear();
}

}  // namespace overlab::ptx
