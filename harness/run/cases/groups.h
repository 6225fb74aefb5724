#pragma once

#include <vector>

#include "run/cases/attempt.h"

namespace overlab::cases {

/// Ways to put several deliveries together: by the work that they share, by their line, by the
/// program's phases, and all. An answer takes several when it has several arrays, or comes down
/// through a staging buffer. Each group lists positions in `deliveries`, and has at least two.
std::vector<std::vector<std::size_t>> group_deliveries(const Trace& trace, const Flows& flows,
                                                       const std::vector<Delivery>& deliveries);

/// The pieces of those deliveries, in order.
Delivery join_deliveries(const std::vector<Delivery>& deliveries,
                         const std::vector<std::size_t>& group);

/// An attempt for each delivery that a kernel had a part in, with nothing spent.
std::vector<Attempt> lone_attempts(const Trace& trace, const Flows& flows);

/// Those, and one for each group of them.
std::vector<Attempt> all_attempts(const Trace& trace, const Flows& flows);

}  // namespace overlab::cases
