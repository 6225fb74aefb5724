#pragma once

#include "base/sandbox/process.h"
#include "capture/inject/hold.h"
#include "run/program/environment.h"

namespace overlab::program {

/// The runs of one program. The user has the first: its input, output and files are theirs. If the
/// options ask for an exact trace, it can then be run again unseen, on the same input and on the
/// files as they were before. The members throw MachineError and fs::filesystem_error.
class Runs {
 public:
  using Duration = std::chrono::milliseconds;

  explicit Runs(const TraceOptions& options);

  /// On a GPU it is timed, and on the simulator exact too.
  Trace first();
  /// By the wall clock.
  Duration first_took() const { return first_took_; }

  /// A GPU's exact run.
  Trace exact(Duration limit, bool loads_eagerly);
  /// What another run like the first prints on both streams; nothing if it is cut short.
  std::optional<std::string> output(Duration limit, std::optional<inject::Hold> hold = {});

 private:
  sandbox::Outcome again(Environment environment, Duration limit);

  const TraceOptions& options_;
  TempDir folder_;
  fs::path root_;
  fs::path input_;
  Duration first_took_{0};
};

}  // namespace overlab::program
