#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "base/layout.h"
#include "base/sandbox/isolation.h"
#include "judge/analysis.h"
#include "judge/course/lab.h"
#include "judge/score/cases.h"
#include "model/device.h"
#include "model/trace/trace.h"

// One submission, from source to Result. Any number of threads may call these at once.
namespace overlab::check {

/// `automatic` is the GPU if the machine has one, working or not, and otherwise the simulator.
/// Whichever is asked for, a lab that needs more GPUs than there are is simulated.
enum class Backend : std::uint8_t { automatic, gpu, sim };

/// "auto", "gpu" or "sim". Throws InputError.
Backend parse_backend(const std::string& name);

bool wants_gpu(Backend backend);

struct Options {
  Backend backend = Backend::automatic;
  /// For all of the solution's phases together. Compiling, starting CUDA and waiting for the
  /// GPU's lock do not count.
  std::chrono::milliseconds timeout = std::chrono::seconds(20);
  /// With one, the compile and the run are sandboxed. Only `hidden` need be set.
  std::optional<sandbox::Isolation> isolation;
  std::optional<std::uint64_t> seed;  ///< by default, a random one
  std::string gpu;                    ///< the UUID of the GPU to use; by default, the first
  model::DeviceModel simulated;       ///< the device that the simulator plays
  /// Giving up a GPU context is slow. False lets that go on after a clean run's Result is given.
  bool wait_for_runner = true;
  /// Makes the context cheaper, at the price of copies that may queue behind another stream's. That
  /// can lower the measured overlap, of the control rounds too, and so leave a solution unjudged.
  bool few_copy_queues = false;
  fs::path cache = layout::cache_dir();
  /// Called around each run of a whole program on the GPU, to limit how many run at once.
  std::function<void(const std::function<void()>&)> with_gpu;
};

struct Submission {
  fs::path solution;
  /// When set, files are named relative to this folder, and nothing outside it is read.
  fs::path root;
  std::optional<Answers> answers;  ///< with none, the questions are deferred
  /// Of a whole program, whose `solution` may be a folder: a TA's word on which files and arguments
  /// it takes. It replaces the student's own.
  std::string program_line;
};

using overlab::Checked;

/// Throws InputError if the solution cannot be read or the lab's driver is faulty. A fault of ours
/// or of the machine gives an unjudged Result.
Checked check(const Lab& lab, const Submission& submission, const Options& options);

/// Only fills the compile cache, for a caller that does not want a runner, with its GPU context,
/// to wait for nvcc. False when `check` will have nothing to run. Throws as `check` does.
bool precompile(const Lab& lab, const Submission& submission, const Options& options);

/// Judges a kept trace by the lab's present rubric. It needs no GPU and no compiler.
Checked rescore(const Lab& lab, Trace trace, const std::optional<Answers>& answers);

}  // namespace overlab::check
