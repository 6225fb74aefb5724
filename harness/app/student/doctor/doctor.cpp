#include "app/student/doctor/doctor.h"

#include <fmt/core.h>

#include "base/sandbox/process.h"
#include "base/text.h"
#include "run/check/check.h"
#include "run/check/gpus.h"
#include "run/compile/compile.h"
#include "run/compile/cuda_parts.h"
#include "run/program/environment.h"

namespace overlab::doctor {
namespace {

using Report = std::function<void(const Probe&)>;

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Reports the probe, and returns whether what needs it can be tried.
bool passes(const Report& report, const Probe& probe) {
  report(probe);
  return probe.state != State::broken;
}

Probe probe_cache() {
  const fs::path cache = layout::cache_dir();
  try {
    fs::create_directories(cache);
    const TempDir trial(cache);
    return {"cache", State::ok, cache.string()};
  } catch (const std::runtime_error&) {
    return {"cache", State::broken, "cannot write to " + cache.string(),
            "set OVERLAB_CACHE to a folder that you can write to"};
  }
}

Probe probe_toolkit() {
  std::string found = "nvcc was not found";
  try {
    const compile::Toolkit toolkit = compile::require_toolkit();
    found = fmt::format("CUDA {}, {}", version_text(toolkit.version), toolkit.nvcc);
    compile::cuda_parts(toolkit);
    if (toolkit.version >= 12000) return {"toolkit", State::ok, found};
    return {"toolkit", State::broken, found,
            "install CUDA 12 or later, or set OVERLAB_NVCC to its nvcc"};
  } catch (const MachineError& error) {
    return {"toolkit", State::broken, found, error.what()};
  }
}

/// It has a kernel, so that every stage of nvcc runs.
Probe probe_compiler(const compile::Toolkit& toolkit) {
  const TempDir cache(layout::cache_dir());
  const compile::Sources sources{.files = {{.staged = "solution.cu",
                                            .shown = "trial.cu",
                                            .text = "__global__ void trial() {}\n"}},
                                 .supplied = {{.staged = "lab.h", .shown = "lab.h"}}};
  const compile::Compiled compiled =
      compile::compile_solution(toolkit, sources, {.cache = cache.path()});
  const std::string name = toolkit.host_compiler.empty() ? "g++" : toolkit.host_compiler.string();
  if (!compiled.failure) return {"compiler", State::ok, "nvcc compiles a kernel with " + name};
  return {"compiler", State::broken, compiled.failure->message,
          "install a g++ that this toolkit supports (`sudo apt-get install g++` on Debian and "
          "Ubuntu), and set NVCC_CCBIN to it if it is not the default"};
}

Probe probe_cupti(const compile::Toolkit& toolkit) {
  const std::string file = fmt::format("libcupti.so.{}", toolkit.version / 1000);
  for (const fs::path& folder : toolkit.library_dirs) {
    if (fs::exists(folder / file)) return {"CUPTI", State::ok, (folder / file).string()};
  }
  return {"CUPTI", State::limited, file + " is not beside nvcc; a GPU run needs it",
          compile::how_to_get_cupti};
}

Probe probe_sanitizer() {
  const std::string problem = program::problem_with_measuring();
  if (problem.empty()) return {"Sanitizer", State::ok, "kernels' bytes can be measured on a GPU"};
  return {"Sanitizer", State::limited,
          "on a GPU, `overlab run` guesses kernels' bytes and `trace --exact` does not work",
          problem};
}

Probe probe_engines(const check::Gpu& gpu) {
  const std::string found =
      fmt::format("{}, {} GB, compute capability {}.{}, {}{}", gpu.name, gpu.memory >> 30,
                  gpu.architecture / 10, gpu.architecture % 10,
                  count_of(gpu.copy_engines, "copy engine"), gpu.exclusive ? ", exclusive" : "");
  if (gpu.copy_engines >= 2) return {"GPU", State::ok, found};
  return {"GPU", State::limited, found,
          gpu.copy_engines == 1 ? "uploads and downloads take turns here; scores allow for that"
                                : "copies cannot overlap kernels here; use --backend sim"};
}

/// Returns whether there is a GPU to try.
bool probe_gpus(const Report& report) {
  if (!check::gpu_present()) {
    report({"driver", State::limited, "no NVIDIA GPU is visible, so checks are simulated",
            "the labs need none; for measured times and `overlab trace`, use a machine with one"});
    return false;
  }
  try {
    check::forget_gpus(layout::cache_dir());
    const std::vector<check::Gpu> gpus = check::list_gpus();
    report({"driver", State::ok, "runs CUDA up to " + version_text(gpus[0].driver_version)});
    for (const check::Gpu& gpu : gpus) report(probe_engines(gpu));
    return true;
  } catch (const MachineError& error) {
    report(
        {"driver", State::broken, error.what(), "until that is mended, check with --backend sim"});
    return false;
  }
}

/// Checks the first lab: its reference, or in a handout its starter.
Probe probe_run(const char* subject, const Course& course, const check::Options& options) {
  const Lab lab = course.lab(course.labs().front().folder);
  const fs::path reference = lab.solution();
  const fs::path solution = fs::exists(reference) ? reference : lab.starter();
  const Result result = check::check(lab, {solution}, options).result;
  if (result.status == Status::unjudged) {
    return {subject, options.isolation ? State::limited : State::broken, result.reason,
            options.isolation ? "only grading needs it, and that has --no-sandbox"
            : options.backend == check::Backend::gpu
                ? "stop profilers and other work on the GPU, or check with --backend sim"
                : "build or install overlab again, with this toolkit"};
  }
  if (solution == reference && result.status != Status::passed) {
    return {subject, State::broken, fmt::format("the reference of {} does not pass", lab.name),
            fmt::format("`overlab verify {}` shows why", lab.name)};
  }
  return {subject, State::ok,
          fmt::format("{} ran in {:.2f} ms, {}", lab.name, result.metrics.span_ms,
                      result.metrics.measured ? "measured" : "predicted")};
}

/// Says which confinement this machine has, and what that allows.
Probe probe_confinement() {
  using sandbox::Confinement;
  const std::optional<Confinement> best = sandbox::best_confinement();
  if (best == Confinement::bubblewrap) return {"sandbox", State::ok, "bubblewrap"};
  Probe probe{"sandbox", State::limited, "", sandbox::problem_with(Confinement::bubblewrap)};
  if (best == Confinement::landlock) {
    probe.found = fmt::format("Landlock{}; `overlab grade` needs bubblewrap only on a GPU",
                              sandbox::works(Confinement::user) ? " and an unprivileged user" : "");
  } else if (best == Confinement::user) {
    probe.found = "an unprivileged user; enough for `overlab autograde`, but not for `grade`";
  } else {
    probe.found = "none; only `overlab grade` and `autograde` need one";
  }
  return probe;
}

Probe probe_sandbox(const Course& course, bool has_gpu) {
  Probe probe = probe_confinement();
  if (!sandbox::isolation_problem().empty()) return probe;
  const bool on_gpu = has_gpu && sandbox::isolation_problem(true).empty();
  const Probe trial = probe_run("sandbox", course,
                                {.backend = on_gpu ? check::Backend::gpu : check::Backend::sim,
                                 .isolation = sandbox::Isolation{}});
  probe.found += "; " + trial.found;
  return trial.state == State::ok ? probe : Probe{"sandbox", trial.state, probe.found, trial.fix};
}

}  // namespace

void examine(const Course& course, const Report& report) {
  const bool has_cache = passes(report, probe_cache());
  if (!passes(report, probe_toolkit())) return;
  const compile::Toolkit toolkit = compile::require_toolkit();
  const bool can_run =
      has_cache && passes(report, probe_compiler(toolkit)) && !course.labs().empty();
  report(probe_cupti(toolkit));
  report(probe_sanitizer());
  const bool has_gpu = probe_gpus(report);
  if (can_run) report(probe_run("simulator", course, {.backend = check::Backend::sim}));
  if (can_run && has_gpu) report(probe_run("GPU run", course, {.backend = check::Backend::gpu}));
  report(can_run ? probe_sandbox(course, has_gpu) : probe_confinement());
}

}  // namespace overlab::doctor
