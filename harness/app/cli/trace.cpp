#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/trace_report.h"
#include "model/format/file.h"
#include "run/check/gpus.h"
#include "run/program/environment.h"
#include "run/program/missing_gpu.h"
#include "run/program/trace_program.h"

namespace overlab::cli::trace_command {
namespace {

struct Options {
  std::vector<std::string> command;
  bool exact = false;
  std::string output;
  TraceReport report;
};

program::TraceOptions trace_options(const Options& options) {
  const bool simulated = options.exact && !check::gpu_present();
  const auto explain = [=](Trace&) {
    if (!simulated) return program::why_cuda_did_not_start();
    return std::string(
        "CUDA found no GPU, and the simulator saw no call: it can stand in only for the shared "
        "runtime (nvcc -cudart shared); give the source to `overlab run`, which builds it so");
  };
  return {.command = options.command,
          .output_to_stderr = options.report.json,
          .simulated = simulated,
          .exact = options.exact,
          .explain_silence = explain,
          .on_long_rerun = announce_long_rerun};
}

Exit run(const Options& options) {
  if (options.command.empty())
    throw InputError("name a program: overlab trace -- PROGRAM [ARG...]");
  options.report.check();
  check_output("-o", Output::trace, options.output);
  for (const std::string& file : {options.output, options.report.html, options.report.perfetto}) {
    std::error_code ignored;
    if (!fs::equivalent(file, options.command.front(), ignored)) continue;
    throw InputError(fmt::format("{} is the program itself; write to another file", file));
  }

  const auto [trace, analysis] = program::trace_program(trace_options(options));
  if (!options.output.empty()) save_trace(trace, options.output);
  return options.report.deliver({fs::path(options.command.front()).filename(), trace, analysis});
}

const Command command(
    "trace", Audience::anyone, "Record any CUDA program, and explain its timeline",
    [](Arguments& arguments) {
      const auto options = std::make_shared<Options>();
      arguments.command_line("PROGRAM", options->command,
                             "The program and its arguments, after --");
      arguments.flag(
          "--exact", options->exact,
          "Run it a second time, to measure its kernels' bytes and be sure of its races");
      arguments.option("-o,--output", options->output, "Save the trace; .gz compresses it")
          .shown_as("FILE");
      options->report.bind(arguments);
      return [options] { return run(*options); };
    });

}  // namespace
}  // namespace overlab::cli::trace_command
