#pragma once

#include <deque>
#include <memory>
#include <string>

#include "judge/lab/overlap.h"
#include "judge/order/window.h"
#include "judge/phases/phases.h"
#include "judge/policy.h"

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

/// A stretch of calls that is judged as a whole: a lab's round, a program, or one of its phases or
/// passes.
struct Scope {
  Scope(const Trace& source, const Policy& rules, const LabJob& its_job, const Phase& stretch);
  /// A lab's round, outside any analysis.
  Scope(const Trace& source, const Phase& round);
  Scope(const Scope& whole, const LabJob& its_job, const ProgramPhase& its_part);
  /// A pass of a graded program. `rules` are a lab's, and the job's plan is made from the pass.
  Scope(const Trace& source, const Policy& rules, const LabJob& its_job, const Pass& pass);

  std::vector<Id> counted_operations() const;
  /// Whether a prefetch is among those.
  bool has_prefetch() const;
  /// Whether a launch or a copy failed. What else is amiss follows from the work that never ran.
  bool lost_work() const;
  bool has_call(Id call) const { return phase.first_call <= call && call < phase.end_call; }
  bool is_long() const { return phase.end_call - phase.first_call > policy.pricing.block_calls; }

  const Trace& trace;
  const Policy policy;
  const LabJob& job;
  const Phase phase;
  /// Set for a program's phase. That is only priced: its order is judged with the whole program's.
  const ProgramPhase* const part = nullptr;
  /// A long phase is priced from samples, so it shares the whole program's window.
  const std::shared_ptr<const Window> shared_window;
  const Window& window = *shared_window;
  /// By node. With a plan, the work that feeds the output; else all that runs on the device.
  std::vector<bool> counts;

  // Only with a plan:
  std::map<Stage, Contribution> stages;
  std::optional<Measurement> measured;  ///< if all the work that counts has times
};

/// Sets `counts` and `stages` by following the output's bytes back to where they came from.
void find_output_work(Scope& round);

/// A trace, cut into scopes.
struct Inquiry {
  Inquiry(const Trace& source, const Policy& rules);

  const Trace& trace;
  const Policy policy;
  /// A lab's jobs and rounds. Any other program is one round, and its phases are the job whose
  /// speed is judged.
  const LabRun run;
  Phases phases;  ///< only of a program
  bool reached_its_end = true;
  std::deque<Scope> scopes;  ///< rounds in the order of their calls, then phases
  /// The one to show comes first, so that findings point into it: the best timed one.
  std::vector<const Scope*> by_interest;
};

inline bool is_timed(const Scope* scope) {
  return scope->job.full && scope->phase.kind == PhaseKind::timed;
}

}  // namespace overlab::analysis
