#pragma once

#include <string>

#include "judge/lab/overlap.h"
#include "judge/order/window.h"

namespace overlab::analysis {

/// Work of one sort: all uploads, or all launches of one kernel.
using Stage = std::pair<OperationKind, std::string>;

Stage stage_of(const Trace& trace, const Operation& operation);
Stage stage_of(const PlanStep& step);

/// How many times in a row the job's plan takes its data through this kernel; 1 for other stages.
std::size_t planned_passes(const LabJob& job, const Stage& stage);

/// What one stage did towards the output.
struct Contribution {
  double amount = 0;  ///< bytes or elements that reached it
  std::vector<Id> nodes;
};

/// One round of `run`, with the lab's work told from any other by following the output's bytes
/// back to where they came from.
struct Round {
  Round(const Trace& source, const Phase& which);

  /// The operations that are the lab's work.
  std::vector<Id> lab_operations() const;

  const Trace& trace;
  const Phase& phase;
  const LabJob& job;
  const Window window;
  std::vector<bool> is_lab_work;  ///< by node
  std::map<Stage, Contribution> stages;
  std::optional<Measurement> measured;  ///< of the lab's work, if all of it has times
};

}  // namespace overlab::analysis
