#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/sandbox/process.h"
#include "model/trace/trace.h"
#include "run/check/driver.h"
#include "run/check/mapping.h"
#include "run/compile/toolkit.h"
#include "run/runner/protocol.h"

namespace overlab::check {

fs::path runner_program(const compile::Toolkit& toolkit, bool gpu);
/// Finds CUDA's libraries beside nvcc, and undoes settings that would change a verdict.
std::map<std::string, std::string> runner_environment(const compile::Toolkit& toolkit);

/// The parent's end of one runner. Whatever the runner sends is treated as untrusted input.
class RunnerProcess {
 public:
  using Duration = std::chrono::steady_clock::duration;

  struct Options {
    bool gpu = false;
    bool few_copy_queues = false;
    std::string visible_gpus;  ///< for CUDA_VISIBLE_DEVICES; empty leaves it alone
    std::optional<sandbox::Isolation> isolation;
    runner::Startup startup;
  };

  /// A phase that a failure cut short comes with it. A timeout has no message when the parent's
  /// own limit caused it.
  struct Reply {
    std::optional<Phase> phase;
    std::optional<Failure> failure;
  };

  /// Returns at once, while the runner makes its GPU context.
  RunnerProcess(const compile::Toolkit& toolkit, const Driver& driver, const Options& options);

  /// Waits until the runner is ready for a solution. Like `await`, it adds the runner's new rows to
  /// `trace`, and throws MachineError for a reply that makes no sense.
  Reply greet(Trace& trace);
  /// The next Action::load loads this.
  void offer(const fs::path& object);
  void send(const runner::Request& request);
  /// Whether a reply, or the runner's end, comes in this time.
  bool answers_within(Duration patience) const;
  /// Takes the reply. If none comes in this time, it ends the runner and gives a timeout.
  Reply await(Duration patience, Trace& trace);
  /// The part of a core that other programs leave. The runner is paused meanwhile, so that its own
  /// threads are not taken for a crowd.
  double free_share();

  /// How long the simulator has spent on the solution's own kernels, by the runner's word.
  Duration engine_time() const;

  /// The output buffers of the last round.
  const std::byte* outputs() const { return outputs_.data(); }

  /// Ends the runner, and gives what the solution printed. Without `wait`, a runner that printed
  /// nothing is left to end in the background.
  std::string finish(bool wait);

 private:
  using Deadline = std::chrono::steady_clock::time_point;
  enum class Read : std::uint8_t { done, late, ended };

  bool is_ready_by(Deadline deadline) const;
  Read read(void* bytes, std::size_t size, Deadline deadline);
  Read read_message(runner::Header& header, std::string& text, Deadline deadline);
  Reply last_words(const std::string& failure_text, Trace& trace);
  Failure cause_of_death();

  Descriptor socket_;
  Descriptor outputs_file_;
  Descriptor solution_file_;
  Descriptor engine_time_file_;
  Mapping outputs_;
  Mapping engine_time_;
  std::unique_ptr<sandbox::Process> process_;
  bool offered_ = false;
};

}  // namespace overlab::check
