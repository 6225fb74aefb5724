#include "run/check/rounds.h"

#include <algorithm>

#include "run/check/gpus.h"

namespace overlab::check {
namespace {

using runner::Action;
using runner::Request;

constexpr Nanos least_delay = 2 * millisecond;
constexpr Nanos longest_delay = 1000 * millisecond;
constexpr int most_control_rounds = 12;

/// The call to delay so that a race shows: from the latest round that has one.
std::optional<Id> call_to_delay(const Trace& trace, const Analysis& analysis) {
  const auto race = std::ranges::find(analysis.findings, Code::race, &Finding::code);
  if (race == analysis.findings.end()) return std::nullopt;
  const auto phase_of = [&](Id call) {
    return std::ranges::count_if(trace.lab->phases,
                                 [&](const Phase& phase) { return phase.first_call <= call; });
  };
  std::optional<Id> chosen;
  for (std::size_t pair = 0; pair < race->operations.size(); pair += 2) {
    const Id call = trace.operations[race->operations[pair]].call;
    if (call == none || !runner::is_submission(trace.calls[call])) continue;
    if (!chosen || phase_of(call) > phase_of(*chosen)) chosen = call;
  }
  return chosen;
}

/// How many submissions from the same site came before this one in its phase.
Id occurrence_of(const Trace& trace, Id call) {
  Id first = 0;
  for (const Phase& phase : trace.lab->phases) {
    if (phase.first_call <= call) first = phase.first_call;
  }
  return std::count_if(&trace.calls[first], &trace.calls[call], [&](const Call& earlier) {
    return earlier.site == trace.calls[call].site && runner::is_submission(earlier);
  });
}

}  // namespace

Rounds::Rounds(RunnerProcess& runner, Expected& expected, SourceLines& lines, Trace& trace,
               Settings settings)
    : runner_(runner),
      expected_(expected),
      trace_(trace),
      settings_(std::move(settings)),
      steps_(runner, lines, trace, settings_.timeout) {}

void Rounds::run_all() {
  if (!ask({.action = Action::load})) return;
  for (job_ = 0; job_ < lab().jobs.size(); ++job_) {
    round_ = 0;
    if (!ask({.action = Action::setup}) || !run_job() ||
        !ask({.action = Action::teardown, .phase = PhaseKind::teardown})) {
      return;
    }
  }
}

bool Rounds::run_job() {
  if (!lab().jobs[job_].full) return round({.phase = PhaseKind::plain}) && delayed_round();
  if (!round({.phase = PhaseKind::timed}) || !delayed_round()) return false;
  // A GPU's first round is cold, so there is always a second to show.
  if (trace_.measured() && !round({.phase = PhaseKind::timed})) return false;

  // The rounds from here on are overlab's own wish, so they cannot use up the solution's time.
  const TimeLimit::Duration spent = steps_.spent;
  Analysis analysis = analyze(trace_, settings_.thresholds);
  const bool alive = confirm_overlap(analysis) && witness(analysis);
  steps_.spent = spent;
  return alive;
}

bool Rounds::confirm_overlap(Analysis& analysis) {
  for (int pair = 0; pair < most_control_rounds; ++pair) {
    if (analysis.confirmation != Confirmation::inconclusive) break;
    steps_.spent = {};
    if (!round({.phase = PhaseKind::control}) || !round({.phase = PhaseKind::timed})) return false;
    analysis = analyze(trace_, settings_.thresholds);
  }
  return true;
}

bool Rounds::witness(const Analysis& analysis) {
  const std::optional<Id> call = call_to_delay(trace_, analysis);
  if (!call) return true;
  steps_.spent = {};
  return round({.phase = PhaseKind::witness,
                .delay = least_delay,
                .site = trace_.calls[*call].site,
                .occurrence = occurrence_of(trace_, *call)});
}

/// Long enough to outlast a sleep that stands in for a wait.
bool Rounds::delayed_round() {
  const Phase& last = lab().phases.back();
  const Nanos delay =
      std::clamp(least_delay + 2 * (last.end - last.start), least_delay, longest_delay);
  return round({.phase = PhaseKind::delayed, .delay = delay});
}

bool Rounds::round(Request request) {
  request.seed = lab().seed;
  request.round = round_;
  request.action = Action::prepare;
  if (!ask(request)) return false;

  request.action = Action::run;
  const bool control = request.phase == PhaseKind::control;
  if (!ask(request)) return false;

  Phase& phase = lab().phases.back();
  if (!control) phase.wrong = expected_.compare(phase, round_++, runner_.outputs());
  return true;
}

bool Rounds::ask(Request request) {
  request.job = job_;
  const bool alive = ask_runner(request);
  const bool twin_alive = settings_.twin == nullptr || settings_.twin->follow(request);
  return alive && twin_alive;
}

bool Rounds::ask_runner(const Request& request) {
  const bool is_timed = request.phase == PhaseKind::timed || request.phase == PhaseKind::control;
  std::optional<GpuLock> lock;
  if (request.action == Action::run && is_timed) lock.emplace(settings_.gpus);
  return steps_.ask(request);
}

}  // namespace overlab::check
