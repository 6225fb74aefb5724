#pragma once

#include <deque>
#include <map>

#include "judge/cost/replay.h"

namespace overlab::analysis {

struct Price {
  Nanos cost = 0;
  double share = 0;  ///< of the time that is possible
  /// It costs more than overlap still saves beside it, so it is the main reason for the lack of it.
  bool is_decisive = false;
};

/// A line's cost is how much longer a replay takes with its edges than without. A long scope is
/// priced from samples: each line is replayed in the block of calls where it is most frequent, and
/// its cost is scaled by how often it occurs in all.
class Pricer {
 public:
  Pricer(Replay& whole, const Findings& findings);

  Price price(Id candidate, Baseline baseline);

 private:
  Price price_in(Replay& replay, Id candidate, Baseline baseline);
  const Replay::Outcome& base(const Replay& replay, Baseline baseline);
  Replay& block(Id index);

  Replay& whole_;
  const Findings& findings_;
  const Nanos planned_span_;
  std::deque<Scope> samples_;
  std::map<Id, Replay> blocks_;
  std::map<std::pair<const Replay*, Baseline>, Replay::Outcome> bases_;
};

}  // namespace overlab::analysis
