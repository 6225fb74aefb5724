#include "judge/lab/overlap.h"

#include <algorithm>
#include <array>
#include <utility>

#include "judge/scope.h"
#include "judge/timeline.h"
#include "model/scheduler.h"

namespace overlab::analysis {
namespace {

constexpr int most_pieces_on_curve = 2048;
constexpr double near_best = 1.1;

/// `call_cost` is the host's time to submit each step.
Ideal schedule(const std::vector<PlanStep>& plan, const model::DeviceModel& device,
               auto duration_of, Nanos call_cost = 0) {
  model::Scheduler scheduler(device);
  Ideal ideal;
  Nanos submitted = 0;
  for (const PlanStep& step : plan) {
    const Nanos duration = duration_of(step);
    ideal.serial += duration;
    scheduler.add({.duration = duration,
                   .not_before = std::exchange(submitted, submitted + call_cost),
                   .engine = model::engine_of(step.kind, step.amount, step.narrow, device),
                   .device = step.device},
                  step.after);
  }
  scheduler.run_all();
  for (Id id = 0; id < plan.size(); ++id) {
    ideal.span = std::max(ideal.span, scheduler.end(id));
    ideal.bars.push_back(
        {plan[id].kind, plan[id].name, plan[id].device, scheduler.start(id), scheduler.end(id)});
  }
  return ideal;
}

Nanos nominal(const PlanStep& step) { return model::nominal_duration(step, {}); }

/// Each stage's share of its engine's busy time. Wide kernels that ran together shared the
/// device, so their time counts once; narrow ones each had room of their own.
std::map<Stage, double> busy_by_stage(const Trace& trace, std::span<const Id> operations) {
  struct Use {
    std::vector<std::pair<Nanos, Nanos>> intervals;
    std::map<Stage, double> sums;
    double sum = 0;
  };
  std::map<std::pair<Id, model::Engine>, Use> engines;
  for (const Id id : operations) {
    const Operation& operation = trace.operations[id];
    Use& use = engines[{operation.device,
                        model::engine_of(operation.kind, operation.amount, operation.narrow, {})}];
    const auto taken = static_cast<double>(operation.end - operation.start);
    use.intervals.emplace_back(operation.start, operation.end);
    use.sums[stage_of(trace, operation)] += taken;
    use.sum += taken;
  }
  std::map<Stage, double> busy;
  for (auto& [engine, use] : engines) {
    const bool side_by_side = engine.second == model::Engine::narrow || use.sum == 0;
    const double share =
        side_by_side ? 1 : static_cast<double>(busy_time(std::move(use.intervals))) / use.sum;
    for (const auto& [stage, sum] : use.sums) busy[stage] += sum * share;
  }
  return busy;
}

}  // namespace

double Ideal::overlap(Nanos actual) const {
  if (!can_overlap()) return 0;
  return std::clamp(to_ms(serial - actual) / to_ms(serial - span), 0.0, 1.0);
}

Ideal nominal_ideal(const LabJob& job) { return schedule(job.plan, {}, nominal); }

std::optional<Measurement> measure_overlap(const Trace& trace, const LabJob& job,
                                           std::span<const Id> operations) {
  if (operations.empty()) return std::nullopt;
  Nanos first = std::numeric_limits<Nanos>::max();
  Nanos last = std::numeric_limits<Nanos>::min();
  for (const Id id : operations) {
    const Operation& operation = trace.operations[id];
    if (!operation.timed) return std::nullopt;
    first = std::min(first, operation.start);
    last = std::max(last, operation.end);
  }

  std::map<Stage, double> busy = busy_by_stage(trace, operations);
  std::map<Stage, double> planned;
  for (const PlanStep& step : job.plan)
    planned[stage_of(step)] += static_cast<double>(nominal(step));
  const auto scaled = [&](const PlanStep& step) {
    const Stage stage = stage_of(step);
    return static_cast<Nanos>(static_cast<double>(nominal(step)) / std::max(planned[stage], 1.0) *
                              busy[stage]);
  };
  const model::DeviceModel device =
      trace.devices.empty() ? model::DeviceModel{} : model::model_of(trace.devices.front());
  Measurement measurement{schedule(job.plan, device, scaled), last - first};
  measurement.overlap = measurement.ideal.overlap(measurement.span);
  return measurement;
}

std::vector<std::pair<int, double>> chunk_curve(const LabJob& job) {
  constexpr std::array kinds = {OperationKind::upload, OperationKind::kernel,
                                OperationKind::download};
  if (job.plan.size() != kinds.size() * job.chunks) return {};
  std::array<PlanStep, kinds.size()> totals;
  for (std::size_t i = 0; i < job.plan.size(); ++i) {
    const PlanStep& step = job.plan[i];
    if (step.kind != kinds[i % kinds.size()] || step.narrow || step.device != 0) return {};
    totals[i % kinds.size()].amount += step.amount;
    totals[i % kinds.size()].nominal += step.nominal;
  }

  std::vector<std::pair<int, double>> curve;
  for (int pieces = 1; pieces <= most_pieces_on_curve; pieces *= 2) {
    std::vector<PlanStep> plan;
    for (Id i = 0; i < pieces * kinds.size(); ++i) {
      const PlanStep& total = totals[i % kinds.size()];
      plan.push_back({.kind = kinds[i % kinds.size()],
                      .amount = total.amount / pieces,
                      .nominal = total.nominal / pieces});
      if (i % kinds.size() != 0) plan.back().after = {i - 1};
    }
    curve.emplace_back(pieces, to_ms(submitted_span(plan)));
  }
  return curve;
}

Nanos submitted_span(const std::vector<PlanStep>& plan) {
  return schedule(plan, {}, nominal, model::nominal_cost({.kind = CallKind::submit})).span;
}

std::optional<std::pair<int, int>> good_pieces(const LabJob& job) {
  std::vector<std::pair<int, double>> curve = chunk_curve(job);
  if (curve.empty()) return std::nullopt;
  const double best = std::ranges::min(curve, {}, &std::pair<int, double>::second).second;
  std::erase_if(curve, [&](const auto& point) { return point.second > near_best * best; });
  return std::pair(curve.front().first, curve.back().first);
}

}  // namespace overlab::analysis
