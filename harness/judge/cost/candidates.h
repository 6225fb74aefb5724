#pragma once

#include <vector>

#include "judge/findings.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// The edges of one kind that one line asks for, and that the data may not need.
struct CandidateLine {
  model::Cause cause = model::Cause::wait;
  Line line;
  Id site = none;
  std::vector<Id> calls;
  /// Its waits found work running that the call had not submitted itself.
  bool awaits_earlier_work = false;
  /// A wait after which bytes of the awaited work are reused.
  bool frees_slot = false;

  Code code() const;
  /// It chains work on the device, rather than stopping the host or the whole device.
  bool is_chain() const { return code() == Code::false_dependency; }
};

struct CandidateLines {
  CandidateLines(const Scope& scope, const Findings& findings);

  /// How an edge counts when its candidate is switched on: all up to `source` precedes its target.
  struct Link {
    Id candidate = none;
    Id source = none;
  };

  std::vector<CandidateLine> list;
  std::vector<Link> links;  ///< by edge
  std::vector<Id> slowed;   ///< by node: the candidate whose pageable memory slows this copy
};

}  // namespace overlab::analysis
