#pragma once

#include "judge/facts.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// What a fact is worked out from.
struct Question {
  const Inquiry& inquiry;
  const Scope& scope;
  const Trace& trace;
  std::string_view argument;

  /// A job's scopes, for facts that one of them could show by luck.
  std::vector<const Scope*> scopes_of(Id job) const {
    std::vector<const Scope*> found;
    for (const Scope& other : inquiry.scopes) {
      if (other.phase.job == job) found.push_back(&other);
    }
    return found;
  }

  /// Whether this is the kernel that the argument names. In a lab, a kernel of the solution's own
  /// earns nothing by sharing that name.
  bool names(const Operation& operation) const {
    return trace.name(operation.name) == argument &&
           (operation.is_declared() || !inquiry.policy.has_plan);
  }
};

/// `fact` is one for which `is_fact` holds.
Fact evaluate_fact(const Inquiry& inquiry, const Scope& scope, std::string_view fact);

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
std::vector<Definition> managed_facts();
std::vector<Definition> timing_facts();

/// Counts, and remembers where the first one was.
inline void tally(Fact& fact, Id site) {
  if (fact.value++ == 0) fact.site = site;
}

/// Counts the scope's work of which something holds.
Fact count_work(const Question& q, auto holds) {
  Fact fact;
  for (const Id id : q.scope.counted_operations()) {
    if (holds(q.trace.operations[id])) tally(fact, q.trace.operations[id].site);
  }
  return fact;
}

}  // namespace overlab::analysis
