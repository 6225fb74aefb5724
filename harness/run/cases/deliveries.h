#pragma once

#include <vector>

#include "run/cases/flows.h"

namespace overlab::cases {

/// Pieces that came down to the host, and that may be a whole answer.
using Delivery = std::vector<Piece>;

/// Each time that an array of the host's was filled, in the order in which they were finished. A
/// baseline and a pipeline that fill one array in turn make two.
std::vector<Delivery> find_deliveries(const Trace& trace, const Flows& flows);

}  // namespace overlab::cases
