#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "sim/ptx/run/grid.h"
#include "sim/ptx/run/lanes.h"
#include "sim/ptx/run/memory.h"

namespace overlab::ptx {

class Block;
class Warp;
struct Frame;

/// A function, as one core runs it in one launch.
struct LoadedFunction {
  const Function& code;
  std::vector<Row> constants;
  /// How often each segment has run.
  std::vector<u64> runs;
  std::deque<Frame> frames;
  std::vector<Frame*> spare_frames;
};

/// One call of a function, by some lanes of a warp.
struct Frame {
  LoadedFunction* function = nullptr;
  std::vector<Row> registers;
  /// The lanes that have neither returned nor exited.
  Mask lanes = 0;
  Frame* caller = nullptr;
  /// The caller's segment that ends in this call.
  const Segment* call = nullptr;
  u32 depth = 0;
  /// Its part of each lane's local memory.
  u32 stack_base = 0;
  u32 stack_end = 0;
};

/// An atomic update of global memory whose old value nobody reads.
struct Reduction {
  const Step* step = nullptr;
  std::byte* bytes = nullptr;
  u64 address = 0;
  u64 operand = 0;
  /// The first of those that one warp instruction makes.
  bool first = false;
};

/// Thrown by a core that runs beside others when it meets something that depends on the order of
/// the blocks.
struct NeedsOrder {};

/// One thread of the host, and the blocks that it runs. A handler finds its operands here.
struct Core {
  /// With a backup it is speculative: its work can be undone, and it never waits on other blocks.
  Core(Grid& grid, Backup* backup);

  template <class T = u32>
  T* row(Value value) const {
    return reinterpret_cast<T*>(banks[static_cast<std::size_t>(value.bank)] + value.index);
  }
  u64 get(Value value, u32 lane) const {
    return value.wide ? row<u64>(value)[lane] : row<u32>(value)[lane];
  }
  void set(Value value, u32 lane, u64 bits) const {
    if (value.wide) {
      row<u64>(value)[lane] = bits;
    } else {
      row<u32>(value)[lane] = bits;
    }
  }
  void bind(Bank bank, Row* rows) {
    banks[static_cast<std::size_t>(bank)] = reinterpret_cast<std::byte*>(rows);
  }
  void enter(Frame& entered) {
    frame = &entered;
    bind(Bank::frame, entered.registers.data());
    bind(Bank::constant, entered.function->constants.data());
  }

  /// Its registers are zero.
  Frame& new_frame(u32 definition);
  void release(Frame& ended) { ended.function->spare_frames.push_back(&ended); }

  /// Fills in the place and the thread, and throws the failure.
  [[noreturn, gnu::noinline]] void fail(Failure failure, const Step& step, u32 lane) const;
  void need_order() const {
    if (speculative) throw NeedsOrder();
  }
  /// For a step that is slow here: every `lanes` of its lanes cost the budget one more instruction.
  void charge_for_every(u32 lanes) { instructions += std::popcount(mask) / lanes; }
  void check_limit() {
    if (instructions > limit.load(std::memory_order_relaxed)) at_limit();
  }
  /// Its counters, with the instructions added up.
  Counters total() const;

  std::array<std::byte*, bank_count> banks = {};
  /// The lanes that take part in the step.
  Mask mask = 0;
  Frame* frame = nullptr;
  Warp* warp = nullptr;
  Block* block = nullptr;
  std::span<std::byte> shared;

  Grid& grid;
  const bool speculative;
  Memory memory;
  Counters counters;
  u64 instructions = 0;
  /// `at_limit` is called when `instructions` has passed `limit`, and throws or raises it. Another
  /// thread may lower it.
  std::atomic<u64> limit = 0;
  std::function<void()> at_limit;
  /// Goes up whenever global memory or the output may have changed.
  u64 changes = 0;

  std::string printed;
  /// Those that a speculative core has put off.
  std::vector<Reduction> reductions;
  /// The addresses that get the most atomics. A newcomer wears down the one that has its entry.
  struct HotAddress {
    u64 address = 0;
    u64 updates = 0;
    u64 instructions = 0;
    u64 last_instruction = 0;
  };
  std::vector<HotAddress> hot_addresses;
  u64 atomic_instructions = 0;

  /// By handle, and whether it is a surface's.
  std::map<std::pair<u64, bool>, std::optional<Texture>> textures;
  /// Where a matrix instruction gathers its operands.
  std::array<Row, 32> matrices = {};

 private:
  std::vector<std::unique_ptr<LoadedFunction>> functions_;
  std::vector<Row> temporaries_;
  /// What an absent operand reads.
  Row zeros_ = {};
};

void add(Counters& total, const Counters& part);

}  // namespace overlab::ptx
