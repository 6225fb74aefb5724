#pragma once

#include <set>
#include <vector>

#include "run/cases/deliveries.h"

namespace overlab::cases {

/// A delivery, and the work that made it. It is a pass if the answer is right.
struct Attempt {
  Delivery outputs;
  std::vector<Piece> inputs;
  std::vector<Id> operations;  ///< in order
  /// An earlier pass's operation that this one leans on, and that is left out of it.
  Id leftover = none;

  std::set<Id> kernels;
  std::set<Id> streams;    ///< of its kernels, and if they are several, of its outputs
  std::uint64_t size = 0;  ///< the bytes of its inputs
};

/// Follows the delivery back to its inputs. What is `spent` belongs to a pass that is over, and so
/// does a warm-up: a right baseline must not cover for a wrong pipeline.
Attempt trace_back(const Trace& trace, const Flows& flows, Delivery outputs,
                   const std::vector<bool>& spent);

/// The same, from these operations.
Attempt trace_back(const Trace& trace, const Flows& flows, const std::vector<Id>& last,
                   const std::vector<bool>& spent);

/// Equal for two attempts that are the same calls from the same lines, and are as fast.
std::size_t signature_of(const Trace& trace, const Flows& flows, const Attempt& attempt);

/// The operations on which its speed is judged. A small table that went up beforehand is not among
/// them, and the prefetches of its managed memory are.
Pass pass_of(const Trace& trace, const Attempt& attempt);

}  // namespace overlab::cases
