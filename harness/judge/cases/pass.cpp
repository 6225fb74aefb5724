#include "judge/cases/pass.h"

#include <cmath>
#include <set>

#include "judge/cost/pricing.h"
#include "judge/cost/replay.h"
#include "model/device.h"

namespace overlab::analysis {
namespace {

LabJob job_of(const Trace& trace, const Pass& pass, int pieces) {
  std::array<PlanStep, 3> totals = {PlanStep{OperationKind::upload},
                                    PlanStep{OperationKind::kernel},
                                    PlanStep{OperationKind::download}};
  for (const Id id : pass.operations) {
    const Operation& operation = trace.operations[id];
    const auto total = std::ranges::find(totals, operation.kind, &PlanStep::kind);
    if (total == totals.end()) continue;
    if (is_transfer(operation.kind)) {
      total->amount += operation.amount;
    } else {
      total->nominal += model::nominal_duration(operation, {});
    }
  }
  LabJob job{.chunks = pieces, .full = true};
  for (int piece = 0; piece < pieces; ++piece) {
    std::vector<Id> after;
    for (const PlanStep& total : totals) {
      if (total.amount == 0 && total.nominal == 0) continue;
      job.plan.push_back({.kind = total.kind,
                          .amount = total.amount / pieces,
                          .nominal = total.nominal / pieces,
                          .after = after});
      after = {static_cast<Id>(job.plan.size() - 1)};
    }
  }
  return job;
}

}  // namespace

PlannedPass::PlannedPass(const Trace& trace, const Pass& pass, const Thresholds& thresholds,
                         int pieces)
    : job(job_of(trace, pass, pieces)),
      scope(trace, Policy::for_pass(thresholds), job, pass),
      overlap(model_overlap(scope)) {}

std::unique_ptr<PlannedPass> best_pass(const Trace& trace, const Thresholds& thresholds,
                                       int pieces) {
  // Of two that are ideal, the quicker. Else the one that tried harder has the mistakes worth
  // showing.
  const auto merit = [&](const PlannedPass& pass) {
    std::set<Id> streams;
    for (const Id id : pass.scope.counted_operations()) streams.insert(trace.operations[id].stream);
    const Nanos span = pass.overlap < 1 ? 0 : Replay(pass.scope, Findings(trace)).whole_span();
    return std::tuple(std::round(pass.overlap * 1000), pass.overlap == 1, -span, streams.size(),
                      pass.scope.phase.end_call - pass.scope.phase.first_call);
  };
  std::unique_ptr<PlannedPass> best;
  for (const Pass& pass : trace.case_run->passes) {
    auto planned = std::make_unique<PlannedPass>(trace, pass, thresholds, pieces);
    if (!best || merit(*planned) >= merit(*best)) best = std::move(planned);
  }
  return best;
}

}  // namespace overlab::analysis
