#pragma once

#include <functional>
#include <memory>

#include "run/check/runner_process.h"
#include "run/check/steps.h"

namespace overlab::check {

/// Runs a solution on a device that misbehaves, and notes where it does not cope. A probe always
/// uses the simulator, in a runner of its own: its outcome is then the same on every machine, no
/// GPU is made to fault, and nothing that the solution remembers from its rounds can help it.
class Probes {
 public:
  /// Starts a simulated runner for this device, and offers it the solution.
  using Start = std::function<std::unique_ptr<RunnerProcess>(const model::DeviceModel&)>;

  /// `trace` has the solution's rounds, and gets the probes.
  Probes(Start start, SourceLines& lines, Trace& trace)
      : start_(std::move(start)), lines_(lines), trace_(trace) {}

  void run(Probe::Kind kind);

 private:
  class Trial;

  bool try_failing_calls(Probe& probe);
  bool try_priority_ranges(Probe& probe);
  bool try_slow_device(Probe& probe);
  /// Copies a site of a trial's own trace to the solution's.
  Id keep(const Site& site);

  Start start_;
  SourceLines& lines_;
  Trace& trace_;
};

}  // namespace overlab::check
