#pragma once

#include "report/dependencies.h"
#include "report/subject.h"

namespace overlab::report {

/// One time that a finding's mistake was made.
struct Occurrence {
  std::vector<Step> steps;
  std::vector<std::pair<Id, Id>> missing_edges;  ///< of a race: the operations that lack an order
};

/// Those that the finding lists, in its order.
std::vector<Occurrence> occurrences_of(const Finding& finding, const Trace& trace);

}  // namespace overlab::report
