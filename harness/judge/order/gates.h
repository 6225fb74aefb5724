#pragma once

#include <vector>

#include "judge/order/window.h"

namespace overlab::analysis {

/// A kernel that spins on a word of host memory is a gate: neither it nor the work behind it goes
/// on until the host has written that word. No call shows this order.
class Gates {
 public:
  explicit Gates(const Window& window);

  /// Whether the need's second side is the host opening a gate, or writing what waits behind one.
  bool excuses(const Need& need) const;

 private:
  const Window& window_;
  std::vector<Need> openings_;  ///< a gate and the write that opens it, in the order of the writes
};

}  // namespace overlab::analysis
