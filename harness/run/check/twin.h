#pragma once

#include <functional>

#include "run/check/footprint_copier.h"
#include "run/check/steps.h"

namespace overlab::check {

/// A GPU does not say which bytes a solution's own kernels touch. So once one is launched, the
/// simulator runs the solution too, step for step and on the same inputs, and the GPU's trace gets
/// what it measures. The score is then the same on both back ends.
class Twin {
 public:
  /// A simulated runner that has been offered the solution.
  struct Started {
    std::unique_ptr<RunnerProcess> runner;
    SourceLines* lines = nullptr;
  };

  Twin(std::function<Started()> start, Trace& real, std::chrono::milliseconds timeout)
      : start_(std::move(start)), real_(real), timeout_(timeout) {}

  /// Call it after each of the GPU's steps. False if a kernel faults in the simulator, which is
  /// stricter than a GPU: the solution then goes no further.
  bool follow(runner::Request request);

 private:
  bool has_own_kernels();
  bool catch_up();
  void give_up(const std::string& reason);

  std::function<Started()> start_;
  Trace& real_;
  std::chrono::milliseconds timeout_;
  std::vector<runner::Request> behind_;
  std::size_t operations_seen_ = 0;
  bool given_up_ = false;

  Trace trace_{.origin = Origin::sim, .lab = LabRun{.jobs = real_.lab->jobs}};
  FootprintCopier copier_{trace_, real_};
  std::unique_ptr<RunnerProcess> runner_;
  std::optional<Steps> steps_;
};

}  // namespace overlab::check
