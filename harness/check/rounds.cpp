#include "check/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "check/gpu_lock.h"

namespace overlab::check {
namespace {

using runner::Action;
using runner::Request;
using Clock = std::chrono::steady_clock;

constexpr Nanos least_delay = 2 * millisecond;
constexpr Nanos longest_delay = 1000 * millisecond;
constexpr int most_control_rounds = 12;
/// For the harness's own steps, on a machine that may be very busy.
constexpr std::chrono::seconds harness_patience{120};

bool is_harness_step(const Request& request) {
  return request.action == Action::prepare || request.phase == PhaseKind::control;
}

const char* function_of(Action action) {
  return action == Action::setup ? "setup" : action == Action::teardown ? "teardown" : "run";
}

/// Not the harness's own work around a phase, nor a while for which this process was suspended.
Clock::duration time_to_charge(Clock::duration elapsed, const std::optional<Phase>& phase) {
  if (!phase) return elapsed;
  return std::clamp<Clock::duration>(std::chrono::nanoseconds(phase->end - phase->start), {},
                                     elapsed);
}

bool faults(const Trace& trace, const Phase& phase) {
  const auto calls =
      std::span(trace.calls).subspan(phase.first_call, phase.end_call - phase.first_call);
  return std::ranges::any_of(calls, [&](const Call& call) {
    return call.operation_count > 0 &&
           std::ranges::any_of(
               std::span(trace.operations).subspan(call.first_operation, call.operation_count),
               &Operation::faults);
  });
}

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
      lines_(lines),
      trace_(trace),
      settings_(std::move(settings)),
      limit_(settings_.timeout) {}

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
  const TimeLimit::Duration spent = spent_;
  Analysis analysis = analyze(trace_, settings_.thresholds);
  const bool alive = confirm_overlap(analysis) && witness(analysis);
  spent_ = spent;
  return alive;
}

bool Rounds::confirm_overlap(Analysis& analysis) {
  for (int pair = 0; pair < most_control_rounds; ++pair) {
    if (analysis.confirmation != Confirmation::inconclusive) break;
    spent_ = {};
    if (!round({.phase = PhaseKind::control}) || !round({.phase = PhaseKind::timed})) return false;
    analysis = analyze(trace_, settings_.thresholds);
  }
  return true;
}

bool Rounds::witness(const Analysis& analysis) {
  const std::optional<Id> call = call_to_delay(trace_, analysis);
  if (!call) return true;
  spent_ = {};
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
  std::optional<GpuLock> lock;
  if (control || request.phase == PhaseKind::timed) lock.emplace(settings_.gpus);
  if (!ask(request)) return false;
  lock.reset();

  Phase& phase = lab().phases.back();
  if (!control) phase.wrong = expected_.compare(phase, round_++, runner_.outputs());
  return true;
}

bool Rounds::ask(Request request) {
  request.job = job_;
  runner_.send(request);
  RunnerProcess::Reply reply =
      is_harness_step(request) ? runner_.await(harness_patience, trace_) : await_solution();
  lines_.resolve_new(trace_);

  const bool is_phase = request.action != Action::load && request.action != Action::prepare;
  if (is_phase && reply.phase) {
    reply.phase->finished &= !reply.failure;
    keep(request, std::move(*reply.phase));
  }
  if (reply.failure) {
    keep(request, std::move(*reply.failure));
    return false;
  }
  if (!is_phase) return true;
  if (!reply.phase) throw MachineError("the runner's reply lacks its phase");
  Phase& phase = lab().phases.back();
  if (request.phase == PhaseKind::control && !phase.finished) {
    throw MachineError("the device failed in a control round");
  }
  // After a stray access nothing on the device can be trusted, whether or not it noticed.
  if (faults(trace_, phase)) phase.finished = false;
  return phase.finished;
}

RunnerProcess::Reply Rounds::await_solution() {
  Clock::time_point start = Clock::now();
  const auto spent = [&] { return spent_ + (Clock::now() - start); };
  while (!runner_.answers_within(limit_.next_look() - spent())) {
    const Clock::time_point paused = Clock::now();
    limit_.add_look(runner_.free_share());
    start += Clock::now() - paused;
    if (limit_.passed(spent())) break;
  }
  RunnerProcess::Reply reply = runner_.await({}, trace_);
  spent_ += time_to_charge(Clock::now() - start, reply.phase);
  return reply;
}

void Rounds::keep(const Request& request, Phase phase) {
  phase.kind = request.phase;
  phase.job = job_;
  phase.wrong.reset();
  phase.delay = request.delay;
  phase.delayed_site = request.site;
  lab().phases.push_back(std::move(phase));
}

void Rounds::keep(const Request& request, Failure failure) {
  failure.site = lines_.resolve(std::move(failure.site));
  const auto entry = lab().entry_points.find(function_of(request.action));
  if (failure.site.frames.empty() && entry != lab().entry_points.end()) {
    failure.site.frames.push_back(entry->second);
  }
  if (failure.kind == Failure::Kind::timeout && is_harness_step(request)) {
    failure = {.message = "the device stopped answering between the solution's rounds"};
  } else if (failure.kind == Failure::Kind::timeout && failure.message.empty() &&
             limit_.overloaded()) {
    failure = {.message = "the machine is too busy to give the solution its time",
               .help = "try again when fewer programs are running, or raise --timeout"};
  } else if (failure.kind == Failure::Kind::timeout && failure.message.empty()) {
    const std::chrono::duration<double> limit = settings_.timeout;
    failure.message =
        fmt::format("the solution was still here when its {:g} s ran out", limit.count());
    failure.help = "look for a loop that never ends, or a wait for something that never happens";
  }
  const bool in_job =
      failure.kind == Failure::Kind::crash || failure.kind == Failure::Kind::timeout;
  if (in_job && request.action != Action::load)
    failure.message += " (" + lab().jobs[job_].label + ")";
  lab().failures.push_back(std::move(failure));
}

}  // namespace overlab::check
