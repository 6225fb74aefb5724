#include "run/cases/gpu.h"

#include <fmt/core.h>

#include "capture/exact/join.h"
#include "judge/cases/cases.h"
#include "judge/score/cases.h"
#include "run/program/environment.h"
#include "run/program/recording.h"

namespace overlab::cases {
namespace {

constexpr int most_timed_runs = 3;
/// Where the rubric lets a shortfall cost points, one bad run must not.
constexpr int most_timed_runs_for_points = 8;

bool has_kernel(const Trace& trace) {
  return std::ranges::count(trace.operations, OperationKind::kernel, &Operation::kind) > 0;
}

/// Why the GPU's run says nothing of the program; empty if it does. A mistake in cleaning up may
/// end a program in one place and not in another, so only the work is compared.
std::string why_no_use(const Trace& simulated, const Run& gpu) {
  if (!gpu.trace.problem.empty()) return gpu.trace.problem;
  const auto device_work = [](const Trace& trace) {
    return std::ranges::count_if(trace.operations,
                                 [](const Operation& one) { return !on_host(one.kind); });
  };
  if (has_kernel(gpu.trace) && device_work(gpu.trace) >= device_work(simulated)) return "";
  const std::string difference = exact::why_runs_differ(simulated, gpu.trace);
  if (difference.empty() && has_kernel(gpu.trace)) return "";
  return fmt::format("the program ran on the simulator, but on the GPU it {}{}{}",
                     gpu.outcome.describe(), difference.empty() ? "" : ": ", difference);
}

/// Whether a race spoils a GPU's answer is chance, which must not change the findings.
bool counts_on_luck(const Trace& trace) {
  const Analysis analysis = analyze(trace);
  return std::ranges::any_of(analysis.findings, [](const Finding& finding) {
    return finding.severity == Severity::error && finding.code == Code::race;
  });
}

/// The verdict on the program's end stays the simulator's, so that it is the same everywhere.
Trace with_times(Trace trace, const Trace& timed) {
  const std::optional<ProgramEnd> end = trace.program;
  std::erase(trace.limits, program::predicted_times_limit);
  exact::add_times(trace, timed);
  trace.origin = Origin::gpu;
  trace.devices = timed.devices;
  trace.program = end;
  return trace;
}

}  // namespace

void confirm_on_gpu(const Trial& trial, Run& simulated, Answer& answer) {
  const bool by_output = trial.rule().by_output();
  const std::unique_ptr<Run> gpu = trial.run(by_output ? Way::timed : Way::ledger);
  answer.undecided = why_no_use(simulated.trace, *gpu);
  if (!answer.undecided.empty()) return;
  const auto streams = [](const Attempt& one) { return one.streams.size(); };
  const Attempt& attempt = *std::ranges::max_element(answer.right, {}, streams);
  const Opinion opinion = by_output ? opinion_of_output(trial, *gpu)
                                    : confirm_transfers(trial, simulated, attempt, *gpu);
  if (opinion.kind == Opinion::Kind::undecided) {
    simulated.trace.limits.push_back(fmt::format(
        "The answer on the GPU, which was checked on the simulator alone: {}.", opinion.message));
  }
  if (opinion.kind != Opinion::Kind::wrong || counts_on_luck(simulated.trace)) return;
  answer.wrong = {
      .message = opinion.message,
      .detail = "That is on the GPU. On the simulator the answer is right.",
      .help =
          "look for threads of one kernel that race, as with a missing __syncthreads or a sum "
          "without atomicAdd, and for memory that is read before anything has written it",
      .site = simulated.trace.operations[*attempt.kernels.begin()].site};
  answer.right.clear();
}

void add_measured_times(const Trial& trial, Trace& trace) {
  const Rubric& rubric = trial.lab.rubric;
  const double asked = rubric.thresholds.measured_overlap;
  const int most_runs = asked > 0 ? most_timed_runs_for_points : most_timed_runs;
  std::optional<Trace> best;
  double best_overlap = -1;
  for (int runs = 0; runs < most_runs; ++runs) {
    const std::unique_ptr<Run> gpu = trial.run(Way::timed);
    if (!why_no_use(trace, *gpu).empty()) break;
    Trace timed = with_times(trace, gpu->trace);
    const auto pass = analysis::best_pass(timed, rubric.thresholds, rubric.program->pieces);
    const double overlap = pass && pass->scope.measured ? pass->scope.measured->overlap : 0;
    const std::optional<Severity> shortfall =
        pass ? analysis::measured_shortfall(*pass) : std::nullopt;
    if (overlap > best_overlap) {
      best_overlap = overlap;
      best = std::move(timed);
    }
    if (shortfall.value_or(Severity::note) == Severity::note) break;
  }
  if (!best) return;
  if (earns_the_same(trace, *best, rubric)) {
    trace = std::move(*best);
  } else {
    trace.limits.emplace_back(
        "The GPU's times. What the program's order means depends on them, as it can with host "
        "functions, so the simulator's run is shown and scored.");
  }
}

std::unique_ptr<Run> run_on_gpu_alone(const Trial& trial, const std::string& reason) {
  std::unique_ptr<Run> run = trial.run(Way::timed);
  Trace& trace = run->trace;
  if (!trace.problem.empty() || !has_kernel(trace) || trace.program->failure) return run;
  std::string problem = program::problem_with_measuring();
  if (problem.empty()) {
    Trace exact = std::move(trial.run(Way::exact)->trace);
    problem = exact::why_runs_differ(exact, trace);
    if (problem.empty()) {
      exact::add_times(exact, trace);
      trace = std::move(exact);
    }
  }
  if (!problem.empty()) {
    trace.problem = fmt::format("{}, and the GPU could not measure its bytes: {}", reason, problem);
  }
  for (Operation& operation : trace.operations) {
    if (operation.kind == OperationKind::kernel)
      operation.nominal = operation.end - operation.start;
  }
  trace.limits.push_back(fmt::format(
      "The score that another machine would give. This case was judged from a GPU's runs alone, "
      "on the program's own inputs, since {}.",
      reason));
  return run;
}

}  // namespace overlab::cases
