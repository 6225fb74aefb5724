#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/layout.h"
#include "base/sandbox/isolation.h"
#include "model/trace/lab_run.h"
#include "run/compile/sources.h"
#include "run/compile/toolkit.h"

namespace overlab::compile {

struct Options {
  /// The GPU at hand, as 90 for compute capability 9.0. With 0 it is nvcc's default.
  int architecture = 0;
  /// With one, nvcc sees the system, the toolkit and the sources only. Only `hidden` need be set.
  std::optional<sandbox::Isolation> isolation;
  std::chrono::seconds timeout{120};
  fs::path cache = layout::cache_dir();
};

struct Compiled {
  fs::path object;  ///< in the cache; empty when there is a failure
  /// `compile`, with nvcc's text and the first error's line; or `machine`, which is never cached.
  std::optional<Failure> failure;
  bool cached = false;
};

/// Makes the shared object that either runner loads. Its CUDA and lab symbols are undefined, and
/// so are __wrap_memcpy, _memmove, _memset, _sleep, _usleep, _nanosleep and _clock_nanosleep.
/// Safe to call from many threads and processes at once.
Compiled compile_solution(const Toolkit& toolkit, const Sources& sources, const Options& options);

/// The shared object of a lab's driver: the prebuilt one if `driver` is a stock driver, else a
/// cached build that finds headers beside it, in `lab_dir` and in share/overlab/include.
/// Throws InputError with nvcc's text if it does not compile, and MachineError.
fs::path compile_driver(const Toolkit& toolkit, const fs::path& driver, const fs::path& lab_dir,
                        const Options& options);

/// Links a solution with its lab's driver and a main into `program`, with line info that names the
/// student's own files. Returns why it did not compile, if so. Throws as `compile_driver` does.
std::optional<Failure> compile_program(const Toolkit& toolkit, const Sources& sources,
                                       const fs::path& driver, const fs::path& lab_dir,
                                       const fs::path& program, const Options& options);

}  // namespace overlab::compile
