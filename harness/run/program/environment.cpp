#include "run/program/environment.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "capture/host/guard.h"
#include "capture/inject/journal.h"
#include "run/compile/toolkit.h"
#include "sim/program/variables.h"

namespace overlab::program {
namespace {

fs::path tracing_library() { return layout::lib_dir() / "liboverlab-trace.so"; }

/// The folder of the toolkit's CUPTI, which is seldom on the library path.
std::optional<fs::path> cupti_folder() {
  const auto toolkit = compile::find_toolkit();
  if (!toolkit) return std::nullopt;
  for (const fs::path& folder : toolkit->library_dirs) {
    if (fs::exists(folder / "libcupti.so")) return folder;
  }
  return std::nullopt;
}

/// CUDA says nothing when it cannot load the library, and the program would seem to have used no
/// GPU. Returns a folder that the program's library path needs, if any.
std::optional<fs::path> prove_loadable() {
  if (dlopen(tracing_library().c_str(), RTLD_LAZY) != nullptr) return std::nullopt;
  const std::string reason = dlerror();
  auto folder = cupti_folder();
  if (folder && dlopen((*folder / "libcupti.so").c_str(), RTLD_LAZY) != nullptr &&
      dlopen(tracing_library().c_str(), RTLD_LAZY) != nullptr) {
    return folder;
  }
  throw MachineError(
      fmt::format("the tracing library does not load: {}; see `overlab doctor`", reason));
}

/// The simulator's own libcudart.
fs::path simulator_library() {
  const int major = compile::require_toolkit().version / 1000;
  const fs::path library = layout::lib_dir() / "sim" / fmt::format("libcudart.so.{}", major);
  if (major == 0 || fs::exists(library)) return library;
  throw MachineError(
      fmt::format("there is no {}, so the simulator cannot run what CUDA {}'s nvcc compiles; build "
                  "overlab with that toolkit, or set CUDA_HOME to the one that it was built with",
                  library.string(), major));
}

/// By its name alone, since a path in LD_PRELOAD cannot hold a space. So its folder must be on the
/// library path.
std::string preloading_the_guard() {
  return fmt::format("{} {}", environment_value("LD_PRELOAD"), host::guard_library);
}

}  // namespace

std::map<std::string, std::string> recording_environment(const TraceOptions& options,
                                                         const fs::path& journals) {
  const auto epoch = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch());
  std::map<std::string, std::string> environment{
      {inject::folder_variable, journals}, {inject::epoch_variable, std::to_string(epoch.count())}};
  std::vector<std::string> path(options.library_folders.begin(), options.library_folders.end());
  if (const std::string own = environment_value("LD_LIBRARY_PATH"); !own.empty()) {
    path.push_back(own);
  }

  if (options.simulated) {
    const fs::path library = simulator_library();
    path.insert(path.begin(), library.parent_path());
    environment["NVTX_INJECTION64_PATH"] = library;
    path.push_back(layout::lib_dir());
    environment["LD_PRELOAD"] = preloading_the_guard();
    if (options.timeout.count() > 0) {
      environment[sim::timeout_variable] =
          std::to_string(std::chrono::nanoseconds(options.timeout).count());
    }
  } else {
    environment["CUDA_INJECTION64_PATH"] = tracing_library();
    environment["NVTX_INJECTION64_PATH"] = tracing_library();
    if (const auto folder = prove_loadable()) path.push_back(*folder);
  }
  if (!path.empty()) environment["LD_LIBRARY_PATH"] = join(path, ":");
  return environment;
}

}  // namespace overlab::program
