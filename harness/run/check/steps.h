#pragma once

#include "capture/lines/resolver.h"
#include "run/check/runner_process.h"
#include "run/check/time_limit.h"
#include "run/compile/sources.h"

namespace overlab::check {

/// Turns the addresses that a runner sends into the student's own files and lines.
class SourceLines {
 public:
  SourceLines(const fs::path& object, const compile::Sources& sources);

  lines::Resolver& resolver() { return resolver_; }

  Site resolve(Site site);

 private:
  fs::path object_;
  lines::Resolver resolver_;
};

/// Asks a runner for one step at a time, within the solution's time limit. The trace gets each
/// step's calls and phase, and the failure that ends them.
class Steps {
 public:
  Steps(RunnerProcess& runner, SourceLines& lines, Trace& trace, std::chrono::milliseconds timeout);

  /// Returns whether the solution can go on.
  bool ask(const runner::Request& request);

  /// How much of its limit the solution has used.
  TimeLimit::Duration spent{};

 private:
  RunnerProcess::Reply await_solution();
  void keep(const runner::Request& request, Phase phase);
  void keep(const runner::Request& request, Failure failure);
  LabRun& lab() { return *trace_.lab; }

  RunnerProcess& runner_;
  SourceLines& lines_;
  Trace& trace_;
  std::chrono::milliseconds timeout_;
  TimeLimit limit_;
  std::size_t resolved_ = 0;  ///< sites that have their source lines
};

}  // namespace overlab::check
