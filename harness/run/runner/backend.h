#pragma once

#include <functional>
#include <memory>

#include "capture/record/recorder.h"
#include "lab_api/definition.h"
#include "run/runner/protocol.h"

namespace overlab::runner {

/// The little that differs between a GPU and the simulator. All else is plain CUDA calls.
class Backend {
 public:
  using Body = std::function<void()>;

  virtual ~Backend() = default;

  virtual record::Recorder& recorder() = 0;
  /// False when times are predicted.
  virtual bool measures() const = 0;

  /// Makes the driver's kernels ready to launch. Throws MachineError.
  virtual void attach(const lab::Definition& lab) = 0;
  virtual void begin_round(lab::Secret secret, const Request& request) = 0;
  /// Waits for every device, and brings the trace's times up to date. False after an error that
  /// ends the use of a device.
  virtual bool drain() = 0;
  /// Just before a round whose times count.
  virtual void warm_up() {}

  /// Runs `body` as the solution's own code, whose CPU time counts.
  virtual void as_solution(const Body& body) = 0;
  /// Runs `body` as overlab's code, whose CPU time does not count where times are predicted.
  virtual void as_harness(const Body& body) = 0;
  /// Runs `body`, and takes as long as `nominal` stands for on this device.
  virtual void occupy(Nanos nominal, const Body& body) = 0;
  /// Runs `body`, which writes this many bytes of host memory.
  virtual void copy_on_host(std::size_t, const Body& body) { body(); }
  /// `really` sleeps on the machine's clock.
  virtual void sleep(Nanos duration, const Body& really) = 0;
};

using BackendFactory = std::unique_ptr<Backend> (*)(record::Recorder::Options, const Startup&);

/// The whole of a runner's `main`.
[[noreturn]] void serve(int argc, char** argv, BackendFactory make_backend);

}  // namespace overlab::runner
