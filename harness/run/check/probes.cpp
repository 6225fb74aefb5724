#include "run/check/probes.h"

#include <driver_types.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "judge/lab/own_waits.h"
#include "judge/lab/resources.h"
#include "run/check/steps.h"

namespace overlab::check {
namespace {

using runner::Action;
using runner::Request;

constexpr std::chrono::seconds time_limit{10};
/// Of more launches than this, the first and the last few are made to fail.
constexpr Id most_failed_launches = 16;

/// One range lies above every real device's and one below, so a priority that is worked out from
/// the range differs between them.
constexpr model::DeviceModel shifted_ranges[] = {{.least_priority = 12, .greatest_priority = 7},
                                                 {.least_priority = -7, .greatest_priority = -12}};
constexpr model::DeviceModel slow_device{.delay = 10'000 * millisecond};

Id full_job(const LabRun& lab) {
  return std::ranges::find(lab.jobs, true, &LabJob::full) - lab.jobs.begin();
}

/// The job with the most chunks short of full size, for a probe of many rounds.
Id quick_job(const LabRun& lab) {
  const auto rank = [](const LabJob& job) {
    return std::tuple(!job.may_fail, !job.full, job.chunks);
  };
  return std::ranges::max_element(lab.jobs, {}, rank) - lab.jobs.begin();
}

}  // namespace

/// One runner, with one job set up.
class Probes::Trial {
 public:
  Trial(const Probes& probes, const model::DeviceModel& device, Id job)
      : trace{.origin = Origin::sim, .lab = LabRun{.jobs = probes.trace_.lab->jobs}},
        runner_(probes.start_(device)),
        steps_(*runner_, probes.lines_, trace, time_limit),
        job_(job) {
    alive_ = !runner_->greet(trace).failure && steps_.ask({.action = Action::load}) &&
             steps_.ask({.action = Action::setup, .job = job});
  }

  /// Whether `run` was entered, and returned.
  bool round(Request request = {}) {
    request.phase = PhaseKind::plain;
    request.job = job_;
    request.action = Action::prepare;
    if (!alive_ || !steps_.ask(request)) return false;
    request.action = Action::run;
    steps_.ask(request);
    return alive_ = trace.lab->failures.empty();
  }

  const Phase& phase() const { return trace.lab->phases.back(); }

  std::span<const Call> calls() const {
    return std::span(trace.calls)
        .subspan(phase().first_call, phase().end_call - phase().first_call);
  }

  /// How many of the last round's calls launched a kernel.
  Id launches() const {
    return std::ranges::count_if(calls(), [&](const Call& call) {
      return call.kind == CallKind::submit && call.operation_count > 0 &&
             trace.operations[call.first_operation].kind == OperationKind::kernel;
    });
  }

  /// The first call in the last round that the solution saw fail, or null.
  const Call* failed_call() const {
    const auto found = std::ranges::find_if(calls(), [&](const Call& call) {
      return call.outcome == Outcome::failed && trace.frame(call.site) != nullptr;
    });
    return found == calls().end() ? nullptr : &*found;
  }

  Trace trace;

 private:
  std::unique_ptr<RunnerProcess> runner_;
  Steps steps_;
  Id job_;
  bool alive_ = false;
};

void Probes::run(Probe::Kind kind) {
  Probe probe{.kind = kind};
  switch (kind) {
    case Probe::Kind::failing_calls:
      probe.ran = try_failing_calls(probe);
      break;
    case Probe::Kind::priority_range:
      probe.ran = try_priority_ranges(probe);
      break;
    case Probe::Kind::slow_device:
      probe.ran = try_slow_device(probe);
      break;
  }
  trace_.lab->probes.push_back(std::move(probe));
}

bool Probes::try_failing_calls(Probe& probe) {
  Trial trial(*this, {}, quick_job(*trace_.lab));
  // The first round may still be setting things up.
  if (!trial.round() || !trial.round()) return false;
  const Id launches = trial.launches();

  const auto copes = [&](const Request& request, const std::string& event) {
    if (!trial.round(request)) {
      const Failure& failure = trial.trace.lab->failures.at(0);
      if (failure.kind != Failure::Kind::crash && failure.kind != Failure::Kind::timeout) {
        return false;
      }
      const char* end = failure.kind == Failure::Kind::crash ? "ended" : "was stuck";
      probe.lapses.push_back(
          {.site = keep(failure.site),
           .detail =
               fmt::format("When {}, the solution {} here, and run never returned.", event, end)});
      return false;
    }
    const Call* failed = trial.failed_call();
    const auto returned = trial.phase().reports.find(returned_report);
    const cudaError_t due =
        request.refused_launch != none ? cudaErrorLaunchOutOfResources : cudaErrorIllegalAddress;
    if (failed == nullptr || returned == trial.phase().reports.end() ||
        static_cast<int>(returned->second) == due) {
      return true;
    }
    probe.lapses.push_back(
        {.site = keep(trial.trace.sites[failed->site]),
         .detail = fmt::format("When {}, this call failed with {}, and run returned {}.", event,
                               trial.trace.name(failed->error),
                               returned->second == 0 ? "cudaSuccess" : "another error")});
    return false;
  };
  for (const bool refuse : {true, false}) {
    for (Id launch = 0; launch < launches; ++launch) {
      if (std::min(launch, launches - 1 - launch) >= most_failed_launches / 2) continue;
      const std::string which = fmt::format("{} of {}", launch + 1, launches);
      const bool coped = refuse
                             ? copes({.refused_launch = launch}, "CUDA refused launch " + which)
                             : copes({.faulting_launch = launch}, "kernel " + which + " faulted");
      if (!coped) return !probe.lapses.empty();
    }
  }
  return true;
}

bool Probes::try_priority_ranges(Probe& probe) {
  std::map<std::string, int> first_asked;
  for (const model::DeviceModel& device : shifted_ranges) {
    Trial trial(*this, device, quick_job(*trace_.lab));
    if (!trial.round()) return false;
    std::map<std::string, int> asked;
    for (const Operation& operation : trial.trace.operations) {
      if (operation.kind != OperationKind::kernel || !operation.is_declared()) continue;
      const std::string kernel(trial.trace.name(operation.name));
      const int priority = trial.trace.priority_of(operation);
      if (!asked.emplace(kernel, priority).second) continue;
      if (!first_asked.contains(kernel) || first_asked[kernel] != priority) continue;
      probe.lapses.push_back(
          {.site = keep(trial.trace.sites.at(analysis::priority_site(trial.trace, operation))),
           .kernel = kernel,
           .detail = fmt::format("It stayed {} when the device's range was {} to {}.", priority,
                                 device.least_priority, device.greatest_priority)});
    }
    first_asked = std::move(asked);
  }
  return true;
}

bool Probes::try_slow_device(Probe& probe) {
  Trial trial(*this, slow_device, full_job(*trace_.lab));
  const auto finishes = [&](sim::HostClocks clocks) {
    return trial.round({.clocks = clocks}) && trial.phase().finished;
  };
  const auto kept = [&](const analysis::GivingUp& place) {
    return Probe::Lapse{.site = keep(trial.trace.sites.at(place.site)), .detail = place.detail};
  };
  // A loop that polls for good is stopped, and has not given up.
  if (!finishes(sim::HostClocks::hurried)) return false;
  if (const auto quit = analysis::find_abandoned_wait(trial.trace, trial.phase())) {
    probe.lapses.push_back(kept(*quit));
    return true;
  }
  if (const auto stop = analysis::find_end_of_host_work(trial.trace, trial.phase())) {
    probe.stops_working = kept(*stop);
  }
  if (finishes(sim::HostClocks::patient)) {
    analysis::copy_own_waits(trial.trace, trial.phase(), trace_);
  }
  return true;
}

Id Probes::keep(const Site& site) {
  trace_.sites.push_back(site);
  return trace_.sites.size() - 1;
}

}  // namespace overlab::check
