#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/trace_report.h"
#include "model/format/file.h"
#include "report/style.h"
#include "run/check/check.h"
#include "run/check/gpus.h"
#include "run/program/run_project.h"

namespace overlab::cli::run_command {
namespace {

struct Options {
  std::vector<std::string> paths;
  std::vector<std::string> arguments;
  std::string backend = "auto";
  std::string nvcc;
  std::string target;
  double timeout = 0;
  std::string output;
  TraceReport report;
};

/// With --json, stderr holds the program's output and nothing else.
program::RunOptions run_options(const Options& options, const std::string& title) {
  constexpr double year = 365 * 86'400;
  program::RunOptions run{.arguments = options.arguments,
                          .output_to_stderr = options.report.json,
                          .timeout = std::chrono::ceil<std::chrono::milliseconds>(
                              std::chrono::duration<double>(std::min(options.timeout, year)))};
  if (check::wants_gpu(check::parse_backend(options.backend))) {
    run.find_gpu = [] { return check::remembered_gpus(layout::cache_dir()).front().architecture; };
  }
  if (options.report.json) return run;

  const report::Style style = report::detect_style(STDERR_FILENO);
  if (::isatty(STDERR_FILENO) != 0) {
    run.on_compile = [=] { fmt::print(stderr, "Building {}\n", report::printable(title, style)); };
  }
  run.on_long_rerun = announce_long_rerun;
  run.on_built = [=](const std::string& warnings) {
    if (!warnings.empty()) fmt::print(stderr, "{}\n\n", report::printable(warnings, style));
  };
  return run;
}

Exit run(const Options& options) {
  options.report.check();
  check_output("-o", Output::trace, options.output);
  const project::Project project =
      project::find_project(options.paths, options.nvcc, options.target);
  for (const std::string& file : {options.output, options.report.html, options.report.perfetto}) {
    if (!project::is_code_name(file)) continue;
    throw InputError(fmt::format("{} is the name of a source file; write to another", file));
  }

  const auto [trace, analysis] =
      program::run_project(project, run_options(options, project.title()));
  if (!options.output.empty()) save_trace(trace, options.output);
  if (!options.report.json && trace.program && trace.program->ran()) fmt::print("\n");
  return options.report.deliver({project.title(), trace, analysis});
}

const Command command(
    "run", Audience::anyone, "Build and run a CUDA program, with or without a GPU",
    [](Arguments& arguments) {
      const auto options = std::make_shared<Options>();
      arguments
          .option("PATH", options->paths,
                  "Its source files, or a folder with a Makefile or CMakeLists.txt; its own "
                  "arguments go after --")
          .required()
          .shown_as("PATH");
      arguments.trailing(options->arguments);
      arguments
          .option("--backend", options->backend, "Where to run; auto takes the GPU if there is one")
          .one_of({"auto", "gpu", "sim"});
      arguments.option("--nvcc", options->nvcc, "More flags for nvcc, in one pair of quotes")
          .shown_as("FLAGS");
      arguments
          .option("--target", options->target, "What to build, in a folder of several programs")
          .shown_as("NAME");
      arguments
          .option("--timeout", options->timeout,
                  "How long it may run, besides the time that simulating its kernels takes")
          .positive()
          .shown_as("SECONDS");
      arguments.option("-o,--output", options->output, "Save the trace; .gz compresses it")
          .shown_as("FILE");
      options->report.bind(arguments);
      return [options] { return run(*options); };
    });

}  // namespace
}  // namespace overlab::cli::run_command
