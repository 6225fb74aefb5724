#include "judge/scope.h"

#include "judge/rules/rules.h"
#include "model/managed.h"

namespace overlab::analysis {
namespace {

LabRun run_of(const Trace& trace) {
  if (trace.lab) return *trace.lab;
  const Phase whole{.kind = PhaseKind::timed,
                    .end_call = static_cast<Id>(trace.calls.size()),
                    .end = std::numeric_limits<Nanos>::max(),
                    .finished = true};
  return {.jobs = {{}, {.full = true}}, .phases = {whole}};
}

bool is_judged(const Phase& phase) {
  return phase.finished && (phase.kind == PhaseKind::plain || phase.kind == PhaseKind::timed ||
                            phase.kind == PhaseKind::delayed);
}

Phase stretch_of(const Scope& whole, const ProgramPhase& part) {
  Phase stretch = whole.phase;
  stretch.job = 1;
  stretch.first_call = part.first_call;
  stretch.end_call = part.end_call;
  return stretch;
}

Phase stretch_of(const Trace& trace, const Pass& pass) {
  return {.kind = PhaseKind::timed,
          .job = 1,
          .first_call = trace.operations[pass.operations.front()].call,
          .end_call = trace.operations[pass.operations.back()].call + 1,
          .end = std::numeric_limits<Nanos>::max(),
          .finished = true};
}

std::shared_ptr<const Window> window_of(const Scope& whole, const ProgramPhase& part) {
  const Id calls = part.end_call - part.first_call;
  if (calls == whole.phase.end_call || calls > whole.policy.pricing.block_calls) {
    return whole.shared_window;
  }
  return std::make_shared<Window>(whole.trace, part.first_call, part.end_call);
}

void count_device_work(Scope& scope) {
  for (Id node = 0; node < scope.window.size(); ++node) {
    const Operation* operation = scope.window.operation_of(node);
    scope.counts[node] =
        operation != nullptr && !on_host(operation->kind) && scope.has_call(operation->call);
  }
}

/// Where CUPTI has timed some prefetches, those that it has not moved nothing.
std::vector<Id> without_idle_prefetches(const Trace& trace, const Pass& pass) {
  const auto prefetches = [&](bool timed) {
    return [&trace, timed](Id id) {
      return trace.operations[id].timed == timed && model::is_prefetch(trace, trace.operations[id]);
    };
  };
  std::vector<Id> operations = pass.operations;
  if (std::ranges::any_of(operations, prefetches(true)))
    std::erase_if(operations, prefetches(false));
  return operations;
}

/// A lab's host function is the same work on the solution's thread as on a stream.
Stage stage_named(OperationKind kind, std::string_view name) {
  if (on_host(kind)) return {OperationKind::host_work, std::string(name)};
  return {kind, std::string(kind == OperationKind::kernel ? name : "")};
}

}  // namespace

Stage stage_of(const Trace& trace, const Operation& operation) {
  // A kernel of the solution's own earns nothing by sharing a lab kernel's name.
  return stage_named(operation.kind, operation.is_declared() ? trace.name(operation.name) : "");
}

Stage stage_of(const PlanStep& step) { return stage_named(step.kind, step.name); }

std::size_t planned_passes(const LabJob& job, const Stage& stage) {
  if (stage.first != OperationKind::kernel) return 1;
  const auto in_stage = [&](Id step) { return stage_of(job.plan[step]) == stage; };
  std::size_t steps = 0;
  std::size_t chains = 0;
  for (Id step = 0; step < job.plan.size(); ++step) {
    if (!in_stage(step)) continue;
    ++steps;
    chains += std::ranges::none_of(job.plan[step].after, in_stage) ? 1 : 0;
  }
  return chains == 0 ? 1 : steps / chains;
}

Scope::Scope(const Trace& source, const Policy& rules, const LabJob& its_job, const Phase& stretch)
    : trace(source),
      policy(rules),
      job(its_job),
      phase(stretch),
      shared_window(std::make_shared<Window>(source, phase.first_call, phase.end_call, phase.end)),
      counts(window.size()) {
  if (policy.has_plan) {
    find_output_work(*this);
    measured = measure_overlap(trace, job, counted_operations());
  } else {
    count_device_work(*this);
  }
}

Scope::Scope(const Scope& whole, const LabJob& its_job, const ProgramPhase& its_part)
    : trace(whole.trace),
      policy(whole.policy),
      job(its_job),
      phase(stretch_of(whole, its_part)),
      part(&its_part),
      shared_window(window_of(whole, its_part)),
      counts(window.size()) {
  count_device_work(*this);
}

Scope::Scope(const Trace& source, const Policy& rules, const LabJob& its_job, const Pass& pass)
    : trace(source),
      policy(rules),
      job(its_job),
      phase(stretch_of(source, pass)),
      shared_window(std::make_shared<Window>(source, phase.first_call, phase.end_call)),
      counts(window.size()) {
  for (Id node = 0; node < window.size(); ++node) {
    const Operation* operation = window.operation_of(node);
    if (!std::ranges::binary_search(pass.operations, window.graph.nodes[node].operation)) continue;
    counts[node] = true;
    Contribution& stage = stages[stage_of(trace, *operation)];
    stage.amount += static_cast<double>(operation->amount);
    stage.nodes.push_back(node);
  }
  measured = measure_overlap(trace, job, without_idle_prefetches(trace, pass));
}

Scope::Scope(const Trace& source, const Phase& round)
    : Scope(source, Policy::for_lab({}), source.lab->jobs[round.job], round) {}

std::vector<Id> Scope::counted_operations() const {
  std::vector<Id> operations;
  for (Id node = 0; node < window.size(); ++node) {
    if (counts[node]) operations.push_back(window.graph.nodes[node].operation);
  }
  return operations;
}

bool Scope::has_prefetch() const {
  return std::ranges::any_of(
      counted_operations(), [&](Id id) { return model::is_prefetch(trace, trace.operations[id]); });
}

bool Scope::lost_work() const {
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (call.outcome != Outcome::failed) continue;
    const std::string_view name = trace.name(call.name);
    const bool submits = call.kind == CallKind::submit && name.find("Prefetch") == name.npos;
    if (submits || call.kind == CallKind::blocking_copy || call.kind == CallKind::graph_launch ||
        name.find("Launch") != name.npos || name.find("Memcpy") != name.npos ||
        is_sticky(trace.name(call.error))) {
      return true;
    }
  }
  return false;
}

Inquiry::Inquiry(const Trace& source, const Policy& rules)
    : trace(source), policy(rules), run(run_of(source)) {
  if (trace.lab) {
    reached_its_end = !run.phases.empty() && run.phases.back().kind == PhaseKind::teardown &&
                      run.phases.back().finished;
  }
  for (const Phase& phase : run.phases) {
    if (!is_judged(phase)) continue;
    by_interest.push_back(&scopes.emplace_back(trace, policy, run.jobs[phase.job], phase));
  }
  if (!trace.lab) {
    const Scope& whole = scopes.front();
    phases = find_phases(whole.window);
    for (const std::size_t at : phases.priced) {
      by_interest.push_back(&scopes.emplace_back(whole, run.jobs.back(), phases.list[at]));
    }
  }
  std::ranges::stable_sort(by_interest, {}, [](const Scope* scope) {
    const bool ranked = is_timed(scope) && scope->measured;
    return std::tuple(!scope->job.full, !is_timed(scope), ranked ? -scope->measured->overlap : 1,
                      ranked ? scope->measured->span : 0);
  });
}

}  // namespace overlab::analysis
