#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "sim/runtime/work.h"

namespace overlab::sim {

/// The warp instructions that a program's own kernels may take, all together. It looks ahead at the
/// launches that are queued, so that a long loop of them is refused after a few. Work whose end it
/// cannot see gets only a part of it, so that this too is refused soon.
class Budget {
 public:
  /// `for_loops` is the part for launches that the host keeps making as earlier ones end.
  Budget(std::uint64_t total, std::uint64_t for_loops) : total_(total), for_loops_(for_loops) {}

  /// The most that this launch may take.
  std::uint64_t left_for(const Launch& launch) const;

  void enqueue(const Launch& launch);
  void dequeue(const Launch& launch);
  void charge(const Launch& launch, std::uint64_t instructions);

  /// How many budgets the program needs if it takes this many more instructions.
  double multiple_with(double instructions) const;
  /// The least that the queued launches are likely to take, or 0 unless that is too much.
  double hopeless_rest() const;

 private:
  static constexpr std::uint64_t runs_before_a_forecast = 3;

  /// Launches of one kernel with as many threads.
  struct Alike {
    std::uint64_t queued = 0;
    std::uint64_t runs = 0;
    /// The runs that left none in the queue.
    std::uint64_t batches = 0;
    std::uint64_t fewest_instructions = 0;
    std::uint64_t most_instructions = 0;

    double forecast() const;
    /// The forecast, if every run has taken the same; else 0.
    double sure_forecast() const;
    bool is_a_loop() const { return batches >= runs_before_a_forecast; }
  };

  void change(const Launch& launch, const auto& edit);

  std::uint64_t total_;
  std::uint64_t for_loops_;
  std::uint64_t spent_ = 0;
  std::uint64_t spent_in_loops_ = 0;
  double forecast_ = 0;
  double sure_forecast_ = 0;
  std::map<std::pair<const ptx::Kernel*, std::uint64_t>, Alike> launches_;
};

}  // namespace overlab::sim
