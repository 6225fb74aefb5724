#include "run/program/environment.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "capture/host/guard.h"
#include "capture/inject/journal.h"
#include "run/compile/cuda_parts.h"
#include "run/compile/toolkit.h"
#include "run/program/originals/settings.h"
#include "sim/program/variables.h"

namespace overlab::program {
namespace {

/// A library of ours that CUDA loads into the program, and the toolkit's that it needs.
struct Injection {
  fs::path library;
  std::string problem;  ///< why it does not load
  /// Where the toolkit's library is, if the program's library path has to say.
  std::optional<fs::path> folder;
};

/// CUDA says nothing when it cannot load the library, and the program would seem to have used no
/// GPU. So it is tried here first.
Injection prove_loadable(const fs::path& library, const std::string& needed,
                         const std::vector<fs::path>& folders) {
  if (dlopen(library.c_str(), RTLD_LAZY) != nullptr) return {library};
  const std::string reason = dlerror();
  for (const fs::path& folder : folders) {
    // A toolkit that was installed to run programs has only the name with a version at its end.
    for (const fs::path& file : entries_of(folder)) {
      if (file.filename().string().starts_with(needed) &&
          dlopen(file.c_str(), RTLD_LAZY) != nullptr &&
          dlopen(library.c_str(), RTLD_LAZY) != nullptr) {
        return {.library = library, .folder = folder};
      }
    }
  }
  return {library, reason};
}

/// The library `name` that goes with the toolkit, where `needed` is one of the toolkit's. Tracing
/// needs no nvcc, so without one it is the first whose needs the loader meets by itself.
Injection find_injection(const fs::path& name, const std::string& needed) {
  const std::optional<compile::Toolkit> toolkit = compile::find_toolkit();
  if (toolkit && compile::has_cuda_parts(*toolkit)) {
    std::vector<fs::path> folders = toolkit->library_dirs;
    for (const char* parent : {".", "lib/nvidia-cuda-toolkit"})  // the second is Debian's
      folders.push_back((toolkit->root / parent / "compute-sanitizer").lexically_normal());
    return prove_loadable(compile::cuda_parts(*toolkit) / name, needed, folders);
  }
  Injection found{.problem = "this overlab has no " + name.string()};
  for (const fs::path& parts : compile::all_cuda_parts()) {
    found = prove_loadable(parts / name, needed, {});
    if (found.problem.empty()) break;
  }
  return found;
}

const Injection& timing_injection() {
  static const Injection injection = find_injection("liboverlab-trace.so", "libcupti.so");
  return injection;
}

const Injection& measuring_injection() {
  static const Injection injection =
      find_injection("exact/liboverlab-exact.so", "libsanitizer-public.so");
  return injection;
}

/// The simulator's own libcudart.
fs::path simulator_library() {
  const fs::path folder = compile::cuda_parts(compile::require_toolkit()) / "sim";
  const std::vector<fs::path> libraries = entries_of(folder);
  if (libraries.empty()) throw MachineError("{} is empty; build or install overlab again", folder);
  return libraries.front();
}

/// The variable's own value, if it has one, as a list to add to.
std::vector<std::string> list_in(const char* variable) {
  const std::string value = environment_value(variable);
  return value.empty() ? std::vector<std::string>() : std::vector{value};
}

}  // namespace

Environment recording_environment(const TraceOptions& options, Measure measure,
                                  const fs::path& journals) {
  const auto epoch = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch());
  Environment environment{{inject::folder_variable, journals},
                          {inject::epoch_variable, std::to_string(epoch.count())}};
  std::vector<std::string> path = list_in("LD_LIBRARY_PATH");
  path.insert(path.begin(), options.library_folders.begin(), options.library_folders.end());
  std::vector<std::string> preloads = list_in("LD_PRELOAD");

  if (options.simulated) {
    const fs::path library = simulator_library();
    path.insert(path.begin(), library.parent_path());
    environment["NVTX_INJECTION64_PATH"] = library;
    if (options.timeout.count() > 0) {
      environment[sim::timeout_variable] =
          std::to_string(std::chrono::nanoseconds(options.timeout).count());
    }
  } else {
    const Injection& tool = measure == Measure::times ? timing_injection() : measuring_injection();
    if (!tool.problem.empty()) {
      throw MachineError("the tracing library does not load: {}; see `overlab doctor`",
                         tool.problem);
    }
    environment["CUDA_INJECTION64_PATH"] = tool.library;
    if (measure == Measure::times) environment["NVTX_INJECTION64_PATH"] = tool.library;
    if (tool.folder) path.push_back(*tool.folder);
    if (options.loads_eagerly) environment["CUDA_MODULE_LOADING"] = "EAGER";
  }

  if (options.exact) {
    // By their names alone, since a path in LD_PRELOAD cannot hold a space.
    preloads.emplace_back(originals::library);
    if (options.simulated || measure == Measure::bytes) preloads.emplace_back(host::guard_library);
    path.push_back(layout::lib_dir());
    environment["LD_PRELOAD"] = join(preloads, " ");
    // A program that was built with AddressSanitizer would refuse to start behind them.
    environment["ASAN_OPTIONS"] = "verify_asan_link_order=0:" + environment_value("ASAN_OPTIONS");
  }
  if (!path.empty()) environment["LD_LIBRARY_PATH"] = join(path, ":");
  return environment;
}

std::string problem_with_measuring() {
  const Injection& tool = measuring_injection();
  if (tool.problem.empty()) return "";
  if (!is_file(tool.library)) {
    return "overlab was built without the toolkit's Sanitizer API; install cuda-sanitizer "
           "(NVIDIA's "
           "packages) or cuda-sanitizer-api (conda-forge), and build it again in an empty folder";
  }
  return fmt::format(
      "the Sanitizer API does not load ({}); install cuda-sanitizer (NVIDIA's "
      "packages) or cuda-sanitizer-api (conda-forge)",
      tool.problem);
}

}  // namespace overlab::program
