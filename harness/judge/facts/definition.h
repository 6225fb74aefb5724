#pragma once

#include "judge/facts.h"
#include "judge/lab/round.h"

namespace overlab::analysis {

/// What a fact is worked out from. `round` is the second round at full size.
struct Question {
  const Round& round;
  const Trace& trace;
  double model_overlap;
  std::string_view argument;
};

struct Definition {
  FactInfo info;
  Fact (*evaluate)(const Question&);
};

// Each group has a file of its own.
std::vector<Definition> call_facts();
std::vector<Definition> work_facts();
std::vector<Definition> resource_facts();
std::vector<Definition> device_facts();
std::vector<Definition> host_facts();
std::vector<Definition> timing_facts();

/// A job's finished rounds, for facts that one round could show by luck.
inline std::vector<const Phase*> rounds_of(const Trace& trace, Id job) {
  constexpr PhaseKind kinds[] = {PhaseKind::plain, PhaseKind::timed, PhaseKind::delayed};
  std::vector<const Phase*> rounds;
  for (const Phase& phase : trace.lab->phases) {
    if (phase.job == job && phase.finished && std::ranges::count(kinds, phase.kind) > 0) {
      rounds.push_back(&phase);
    }
  }
  return rounds;
}

/// Counts, and remembers where the first one was.
inline void tally(Fact& fact, Id site) {
  if (fact.value++ == 0) fact.site = site;
}

/// Counts the lab's operations of which something holds.
Fact count_work(const Question& q, auto holds) {
  Fact fact;
  for (const Id id : q.round.lab_operations()) {
    if (holds(q.trace.operations[id])) tally(fact, q.trace.operations[id].site);
  }
  return fact;
}

}  // namespace overlab::analysis
