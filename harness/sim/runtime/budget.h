#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "sim/runtime/work.h"

namespace overlab::sim {

/// The warp instructions that a program's own kernels may take, all together. It looks ahead at the
/// launches that are queued, so that a long loop of them is refused after a few.
class Budget {
 public:
  explicit Budget(std::uint64_t total) : total_(total) {}

  std::uint64_t left() const { return total_ - std::min(total_, spent_); }

  void enqueue(const Launch& launch);
  void dequeue(const Launch& launch);
  void charge(const Launch& launch, std::uint64_t instructions);

  /// How many budgets the program needs if it takes this many more instructions.
  double multiple_with(double instructions) const;
  /// The least that the queued launches are likely to take, or 0 unless that is far too much.
  double hopeless_rest() const;

 private:
  /// Launches of one kernel with as many threads.
  struct Alike {
    std::uint64_t queued = 0;
    std::uint64_t runs = 0;
    std::uint64_t fewest_instructions = 0;

    double forecast() const;
  };

  void change(const Launch& launch, const auto& edit);

  std::uint64_t total_;
  std::uint64_t spent_ = 0;
  double forecast_ = 0;
  std::map<std::pair<const ptx::Kernel*, std::uint64_t>, Alike> launches_;
};

}  // namespace overlab::sim
