// A launch gives the result of running its blocks one after another. The first few do run so, which
// shows what a block costs. The rest go in waves on every core (run/wave.h) for as long as that
// changes nothing. A block that waits for another stays resident while later ones start.
#include "sim/ptx/launch.h"

#include <algorithm>
#include <cfenv>
#include <list>
#include <utility>

#include "sim/ptx/run/block.h"
#include "sim/ptx/run/wave.h"

namespace overlab::ptx {
namespace {

/// Less work than this is not worth starting threads for.
constexpr u64 first_instructions = 1 << 17;
// A wave is kept short enough that little is lost with it, and its backup stays small.
constexpr u64 wave_instructions_per_core = 1 << 22;
constexpr u64 wave_bytes = 16 << 20;

constexpr u64 most_sampled_blocks = 8;
/// At most one block in so many is sampled.
constexpr u64 least_sample_stride = 4;

/// As many blocks as the largest GPU holds at once: beyond that, it would hang too.
u64 most_resident_blocks(const Grid& grid) {
  constexpr u64 multiprocessors = 160;
  if (grid.launch.cooperative) return grid.blocks;
  return multiprocessors * std::clamp(64 / grid.warps_per_block, 1U, 32U);
}

u64 saturated(f64 value) { return value < 0x1p63 ? static_cast<u64>(value) : u64{1} << 63; }

/// The program may have changed the rounding mode, or flush denormals as `-ffast-math` does.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

class Launcher {
 public:
  explicit Launcher(Grid& grid) : grid_(grid), budget_(grid.launch.budget), core_(grid, nullptr) {
    core_.limit = std::min(budget_, first_instructions);
    core_.at_limit = [this] { check_budget(); };
  }

  Result run() {
    Result result;
    try {
      run_blocks();
      result = {.footprint = core_.memory.footprint(), .counters = core_.total()};
      count_distinct(result);
    } catch (Failure& failure) {
      result.failure = std::move(failure);
    }
    result.instructions = core_.instructions;
    print();
    return result;
  }

 private:
  void run_blocks() {
    while (next_ < grid_.blocks && core_.instructions < first_instructions) run_next();
    check_budget();
    core_.limit = budget_;
    estimating_ = false;
    while (next_ < grid_.blocks && try_wave()) {
    }
    while (next_ < grid_.blocks) run_next();
  }

  void print() {
    if (!core_.printed.empty()) grid_.host.print(std::exchange(core_.printed, {}));
  }

  void admit() {
    if (spare_.empty()) spare_.emplace_back(grid_);
    resident_.splice(resident_.end(), spare_, spare_.begin());
    resident_.back().start(grid_, next_++);
  }

  /// Runs the next block to its end, with any others that it needs.
  void run_next() {
    admit();
    while (!resident_.empty()) {
      const std::size_t before = resident_.size();
      for (auto block = resident_.begin(); block != resident_.end();) {
        const auto current = block++;
        if (current->run(core_)) spare_.splice(spare_.begin(), resident_, current);
        core_.check_limit();
      }
      print();
      if (resident_.size() < before) continue;
      in_order_ = true;
      const u64 wanted = std::min<u64>(2 * before, most_resident_blocks(grid_));
      while (resident_.size() < wanted && next_ < grid_.blocks) admit();
      if (std::ranges::all_of(resident_, [&](const Block& block) { return block.stuck(core_); })) {
        resident_.front().fail_as_stuck(core_);
      }
    }
  }

  bool try_wave() {
    const unsigned threads = grid_.launch.threads;
    const u64 left = grid_.blocks - next_;
    if (in_order_ || threads < 2 || left < 2) return false;
    const Counters& counters = core_.counters;
    const u64 bytes = counters.sectors_written * 32 + counters.global_atomics * sizeof(Reduction);
    const f64 share =
        std::min(static_cast<f64>(wave_bytes) / (bytes + 1),
                 static_cast<f64>(wave_instructions_per_core) * threads / core_.instructions);
    const u64 count = std::max<u64>(saturated(share * next_), 2 * threads);

    Wave wave(grid_, backup_);
    const Wave::Blocks blocks = {next_, std::min(left, count)};
    if (wave.run(blocks, threads, budget_ - core_.instructions) != Wave::Outcome::independent) {
      wave.undo();
      return false;
    }
    wave.commit(core_);
    next_ += blocks.count;
    print();
    return true;
  }

  [[noreturn]] void refuse(u64 needed) const {
    throw Failure{.kind = Failure::Kind::over_budget,
                  .message = "needs more than " + std::to_string(budget_) + " warp instructions",
                  .instructions_needed = std::max(needed, core_.instructions)};
  }

  /// While the first blocks run, this is called each time that their work doubles.
  void check_budget() {
    if (core_.instructions > budget_) refuse(0);
    if (!estimating_) return;
    core_.limit = std::min(budget_, 2 * core_.instructions);
    const u64 left = grid_.blocks - next_;
    const u64 estimate = saturated(static_cast<f64>(core_.instructions) / next_ * grid_.blocks);
    if (estimate <= budget_ || left < least_sample_stride) return;
    estimating_ = false;
    core_.limit = budget_;

    // The first blocks may be the only busy ones, so try some from all over the grid.
    const u64 sampled_blocks = std::min(most_sampled_blocks, left / least_sample_stride);
    const u64 stride = left / sampled_blocks;
    const u64 allowance = saturated(static_cast<f64>(budget_) / left * sampled_blocks);
    Wave sample(grid_, backup_);
    const Wave::Outcome outcome =
        sample.run({next_ + stride / 2, sampled_blocks, stride}, 1, allowance);
    sample.undo();
    if (outcome == Wave::Outcome::over_limit ||
        (outcome == Wave::Outcome::needs_order && estimate / 2 > budget_)) {
      refuse(estimate);
    }
  }

  static void count_distinct(Result& result) {
    for (const Touched& touched : result.footprint) {
      const u32 bits_per_sector = std::max(32 / touched.bytes_per_bit, 1U);
      const u64 first_of_each = ~u64{0} / low_bits(bits_per_sector);
      const u32 sectors_per_word = 64 / bits_per_sector;
      u64 bits = 0;
      u64 sectors = 0;
      for (u64 word : touched.words) {
        if (word == ~u64{0}) {  // as most are, which saves counting
          bits += 64;
          sectors += sectors_per_word;
          continue;
        }
        bits += std::popcount(word);
        for (u32 shift = 1; shift < bits_per_sector; shift *= 2) word |= word >> shift;
        sectors += std::popcount(word & first_of_each);
      }
      sectors *= std::max(touched.bytes_per_bit / 32, 1U);
      if (touched.access != Access::write) {
        result.counters.distinct_bytes_read += bits * touched.bytes_per_bit;
        result.counters.distinct_sectors_read += sectors;
      }
      if (touched.access != Access::read) {
        result.counters.distinct_bytes_written += bits * touched.bytes_per_bit;
        result.counters.distinct_sectors_written += sectors;
      }
    }
  }

  Grid& grid_;
  const u64 budget_;
  Core core_;
  Backup backup_;
  /// The first block that has not started.
  u64 next_ = 0;
  std::list<Block> resident_;
  std::list<Block> spare_;
  /// Blocks have waited for each other, so waves would be wasted.
  bool in_order_ = false;
  bool estimating_ = true;
};

}  // namespace

Result launch(const Module& module, const Kernel& kernel, const Launch& launch, Host& host) {
  const DefaultFloatingPoint floating_point;
  Grid grid(module.program(), kernel, launch, host);
  return Launcher(grid).run();
}

}  // namespace overlab::ptx
