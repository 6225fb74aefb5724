#pragma once

#include "judge/analysis.h"
#include "run/check/expected.h"
#include "run/check/steps.h"
#include "run/check/twin.h"

namespace overlab::check {

/// Takes a solution through its jobs, and decides which rounds each gets.
class Rounds {
 public:
  struct Settings {
    Thresholds thresholds;
    std::chrono::milliseconds timeout;
    std::vector<std::string> gpus;  ///< the UUIDs to lock for timed rounds
    Twin* twin = nullptr;           ///< on a GPU
  };

  /// `trace` has the lab's jobs and seed. It gets the phases, and the failure that ends them.
  Rounds(RunnerProcess& runner, Expected& expected, SourceLines& lines, Trace& trace,
         Settings settings);

  void run_all();

 private:
  // Each returns whether the solution can go on.
  bool run_job();
  bool confirm_overlap(Analysis& analysis);
  bool witness(const Analysis& analysis);
  bool delayed_round();
  bool round(runner::Request request);
  bool ask(runner::Request request);
  bool ask_runner(const runner::Request& request);

  LabRun& lab() { return *trace_.lab; }

  RunnerProcess& runner_;
  Expected& expected_;
  Trace& trace_;
  Settings settings_;
  Steps steps_;
  Id job_ = 0;
  std::uint64_t round_ = 0;  ///< of the solution, within the job
};

}  // namespace overlab::check
