#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "judge/facts.h"
#include "judge/finding.h"
#include "judge/metrics.h"
#include "judge/policy.h"
#include "model/trace/trace.h"

namespace overlab {

/// A bar of the ideal schedule, in time from its start.
struct IdealBar {
  OperationKind kind = OperationKind::kernel;
  std::string name;
  Id device = 0;
  Nanos start = 0;
  Nanos end = 0;
};

/// An event wait, as the operations that it orders.
struct EventLink {
  Id from = none;
  Id to = none;
  Id wait_call = none;
};

/// What a report draws. Findings point into the same calls where they can.
struct Timeline {
  Id first_call = 0;
  Id end_call = 0;
  std::vector<Id> operations;  ///< those that have times
  std::vector<Id> host_waits;  ///< calls during which the host waited for the device
  std::vector<EventLink> event_links;
  std::vector<IdealBar> ideal;  ///< of the round or the phase that is shown
};

/// What a lab's timed rounds say of its overlap.
enum class Confirmation : std::uint8_t {
  not_needed,    ///< the order is at fault already, or the rubric asks for none
  confirmed,     ///< a timed round reached the threshold
  refuted,       ///< enough control rounds reached it and no timed round did: `no-overlap`
  inconclusive,  ///< more timed and control rounds could settle it; unjudged if it stays so
};

struct Analysis {
  std::vector<Finding> findings;  ///< errors first; a lab's by code, others' by cost
  Metrics metrics;                ///< of the round or the phase that is shown
  Timeline timeline;
  std::vector<ProgramPhase> phases;  ///< a program's, if it ran any work
  std::size_t shown_phase = 0;
  /// The facts that were asked for. All are absent when no full-size round finished.
  std::map<std::string, Fact> facts;
  Confirmation confirmation = Confirmation::not_needed;
  /// Probes that the verdict should rest on, and that the trace lacks.
  std::set<Probe::Kind> probes_wanted;
  std::string unjudged;  ///< why no grade may be given; empty when one may
  /// A program's kernels ran unordered with other work, and their bytes were only guessed.
  bool races_unchecked = false;
  /// Pieces against predicted milliseconds for this lab's work, when it is cut into chunks.
  std::vector<std::pair<int, double>> chunk_curve;
};

/// Pure: the same trace always gives the same analysis. `facts` names those to work out.
Analysis analyze(const Trace& trace, const Policy& policy, const std::vector<std::string>& facts);

/// With a lab's policy and these thresholds if it is a lab's trace, and else with a program's.
Analysis analyze(const Trace& trace, const Thresholds& thresholds = {},
                 const std::vector<std::string>& facts = {});

}  // namespace overlab
