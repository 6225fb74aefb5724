#include "run/check/twin.h"

#include <algorithm>
#include <span>
#include <utility>

namespace overlab::check {

bool Twin::follow(runner::Request request) {
  if (given_up_ || request.phase == PhaseKind::control || !real_.lab->failures.empty()) return true;
  if (request.phase == PhaseKind::witness) {  // it names a site of the GPU's trace
    request.phase = PhaseKind::plain;
    request.delay = 0;
  }
  behind_.push_back(request);
  if (!runner_ && !has_own_kernels()) return true;

  const bool alive = catch_up();
  if (!alive && !trace_.fault) {
    const std::vector<Failure>& failures = trace_.lab->failures;
    give_up(failures.empty() ? "a call failed on the simulator" : failures.front().message);
    return true;
  }
  const bool all_found = copier_.copy_new();
  if (real_.fault) {
    if (!real_.lab->phases.empty()) real_.lab->phases.back().finished = false;
    return false;
  }
  if (!all_found) give_up("the solution made other calls on the simulator");
  return true;
}

bool Twin::has_own_kernels() {
  const std::size_t first = std::exchange(operations_seen_, real_.operations.size());
  return std::ranges::any_of(std::span(real_.operations).subspan(first), is_own_kernel);
}

bool Twin::catch_up() {
  if (!runner_) {
    Started started = start_();
    runner_ = std::move(started.runner);
    steps_.emplace(*runner_, *started.lines, trace_, timeout_);
    if (auto failure = runner_->greet(trace_).failure) throw MachineError(failure->message);
  }
  return std::ranges::all_of(std::exchange(behind_, {}), [&](const runner::Request& request) {
    steps_->spent = {};  // the GPU has held the solution to its limit
    return steps_->ask(request);
  });
}

void Twin::give_up(const std::string& reason) {
  given_up_ = true;
  real_.limits.push_back(
      "The bytes of the solution's own kernels are guessed from their arguments, since " + reason +
      ".");
}

}  // namespace overlab::check
