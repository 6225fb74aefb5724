#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/trace_report.h"
#include "model/format/file.h"
#include "run/program/trace_program.h"

namespace overlab::cli::trace_command {
namespace {

struct Options {
  std::vector<std::string> command;
  std::string output;
  TraceReport report;
};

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

  const Trace trace =
      program::trace_program({.command = options.command, .output_to_stderr = options.report.json});
  if (!options.output.empty()) save_trace(trace, options.output);
  const Analysis analysis = analyze(trace);
  return options.report.deliver({fs::path(options.command.front()).filename(), trace, analysis});
}

const Command command("trace", Audience::anyone,
                      "Record any CUDA program, and explain its timeline",
                      [](Arguments& arguments) {
                        const auto options = std::make_shared<Options>();
                        arguments.command_line("PROGRAM", options->command,
                                               "The program and its arguments, after --");
                        arguments
                            .option("-o,--output", options->output,
                                    "Save the trace; .gz compresses it")
                            .shown_as("FILE");
                        options->report.bind(arguments);
                        return [options] { return run(*options); };
                      });

}  // namespace
}  // namespace overlab::cli::trace_command
