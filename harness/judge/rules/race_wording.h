#pragma once

#include "judge/findings.h"
#include "judge/order/buffers.h"
#include "judge/policy.h"

namespace overlab::analysis {

/// A need that nothing meets, as it is reported.
struct Race {
  Id culprit = none;  ///< the node at whose line it is shown
  Finding finding;
  bool overwrites = false;  ///< its cause is a kernel that writes beyond its segment
  std::optional<Related> segment;
  std::optional<Related> buffer;
};

Race describe_race(const Window& window, const Need& need, const Policy& policy,
                   const Findings& findings);

}  // namespace overlab::analysis
