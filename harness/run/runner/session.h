#pragma once

#include <array>
#include <memory>
#include <optional>

#include "run/runner/backend.h"
#include "run/runner/buffers.h"
#include "run/runner/channel.h"
#include "run/runner/control.h"
#include "run/runner/delays.h"
#include "run/runner/ending.h"
#include "run/runner/host.h"
#include "run/runner/kernels.h"

namespace overlab::runner {

/// One solution's life in a runner: it carries out the parent's requests.
class Session {
 public:
  /// Does everything that needs no solution, so that it happens while nvcc works.
  void start(const char* driver, BackendFactory make_backend);
  void handle(const Request& request);

  /// Sends what was recorded of the phase that an ending cut short.
  void send_last_words(Ending ending);

 private:
  void load_driver(const char* path);
  void map_outputs();
  void load_solution();
  Phase setup(const Request& request);
  void prepare(const Request& request);
  Phase run(const Request& request);
  Phase run_control();
  Phase teardown();

  /// Calls `body` as one phase, and then `at_return`, before the device is drained.
  Phase record_phase(PhaseKind kind, const Backend::Body& body, const Backend::Body& at_return);
  void enter(lab::Entry entry);

  Channel channel_;
  Kernels kernels_;
  Delays delays_;
  std::unique_ptr<Backend> backend_;
  std::optional<Host> host_;
  const lab::Definition* lab_ = nullptr;
  std::array<void*, 3> entries_{};
  std::byte* outputs_ = nullptr;

  std::optional<Blame> loaded_;
  std::optional<JobBuffers> job_;
  lab::Secret secret_{};
  std::optional<Phase> open_phase_;
  std::optional<Phase> last_round_;
  std::optional<Phase> last_timed_round_;
  std::optional<Control> control_;
};

}  // namespace overlab::runner
