#include "run/check/steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace overlab::check {
namespace {

using runner::Action;
using runner::Request;
using Clock = std::chrono::steady_clock;

/// For the harness's own steps, on a machine that may be very busy.
constexpr std::chrono::seconds harness_patience{120};

/// The budget of instructions ends a solution's kernels well before this.
constexpr std::chrono::minutes most_engine_time{10};
constexpr std::chrono::milliseconds shortest_wait{1};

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

}  // namespace

Steps::Steps(RunnerProcess& runner, SourceLines& lines, Trace& trace,
             std::chrono::milliseconds timeout)
    : runner_(runner), lines_(lines), trace_(trace), timeout_(timeout), limit_(timeout) {}

bool Steps::ask(const Request& request) {
  runner_.send(request);
  RunnerProcess::Reply reply =
      is_harness_step(request) ? runner_.await(harness_patience, trace_) : await_solution();
  for (; resolved_ < trace_.sites.size(); ++resolved_) {
    trace_.sites[resolved_] = lines_.resolve(std::move(trace_.sites[resolved_]));
  }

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

RunnerProcess::Reply Steps::await_solution() {
  // This clock stands still while the simulator runs a kernel.
  const auto now = [&] {
    return Clock::now() - std::clamp<Clock::duration>(runner_.engine_time(), {}, most_engine_time);
  };
  Clock::time_point start = now();
  const auto so_far = [&] { return spent + (now() - start); };
  while (!runner_.answers_within(
      std::max<Clock::duration>(limit_.next_look() - so_far(), shortest_wait))) {
    if (so_far() < limit_.next_look()) continue;
    const Clock::time_point paused = now();
    limit_.add_look(runner_.free_share());
    start += now() - paused;
    if (limit_.passed(so_far())) break;
  }
  RunnerProcess::Reply reply = runner_.await({}, trace_);
  spent += time_to_charge(std::max<Clock::duration>(now() - start, {}), reply.phase);
  return reply;
}

void Steps::keep(const Request& request, Phase phase) {
  phase.kind = request.phase;
  phase.job = request.job;
  phase.wrong.reset();
  phase.delay = request.delay;
  phase.delayed_site = request.site;
  lab().phases.push_back(std::move(phase));
}

void Steps::keep(const Request& request, Failure failure) {
  failure.site = lines_.resolve(std::move(failure.site));
  const auto entry = lab().entry_points.find(function_of(request.action));
  if (failure.site.frames.empty() && entry != lab().entry_points.end()) {
    failure.site.frames.push_back(entry->second);
  }
  if (failure.kind == Failure::Kind::timeout && is_harness_step(request)) {
    failure = {.message = "the device stopped answering between the solution's rounds"};
  } else if (failure.kind == Failure::Kind::timeout && failure.message.empty() &&
             (limit_.overloaded() || runner_.engine_time() >= most_engine_time)) {
    failure = {.message = "the machine is too busy to give the solution its time",
               .help = "try again when fewer programs are running, or raise --timeout"};
  } else if (failure.kind == Failure::Kind::timeout && failure.message.empty()) {
    const std::chrono::duration<double> limit = timeout_;
    failure.message =
        fmt::format("the solution was still here when its {:g} s ran out", limit.count());
    failure.help = "look for a loop that never ends, or a wait for something that never happens";
  }
  const bool in_job =
      failure.kind == Failure::Kind::crash || failure.kind == Failure::Kind::timeout;
  if (in_job && request.action != Action::load)
    failure.message += " (" + lab().jobs[request.job].label + ")";
  lab().failures.push_back(std::move(failure));
}

}  // namespace overlab::check
