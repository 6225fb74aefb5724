#include "run/program/run_project.h"

#include <fmt/core.h>

#include <cstring>

#include "base/error.h"
#include "run/project/build.h"
#include "run/project/build_errors.h"

namespace overlab::program {
namespace {

Trace not_run(Origin origin, Failure failure) {
  Trace trace{.origin = origin};
  if (failure.kind != Failure::Kind::compile) {
    trace.problem = fmt::format("{}; {}", failure.message, failure.help);
    return trace;
  }
  trace.sites.push_back(failure.site);
  lines::load_sources(trace, fs::current_path());
  trace.program = {.failure = std::move(failure)};
  return trace;
}

/// Most often a program ends before its first CUDA call because it wants arguments.
std::string explain_early_end(Trace& trace, bool has_arguments) {
  ProgramEnd& end = *trace.program;
  const std::string advice = has_arguments ? "" : "if it needs arguments, put them after --";
  if (end.signal != 0 && !end.failure) {
    end.failure = {.kind = Failure::Kind::crash,
                   .message = fmt::format("the program was ended by signal {} ({})", end.signal,
                                          ::strsignal(end.signal)),
                   .help = advice};
  }
  const std::string problem = "the program ended before it made any CUDA call";
  return end.failure || advice.empty() ? problem : problem + "; " + advice;
}

Judged build_and_run(const project::Project& project, const RunOptions& options, Origin origin) {
  const bool simulated = origin == Origin::sim;
  const int gpu = simulated ? 0 : options.find_gpu();
  const project::Build built = project::build(project, {gpu, options.on_compile});
  if (built.failure) return judge(not_run(origin, *built.failure));
  if (options.on_built) options.on_built(built.warnings);

  std::vector<std::string> command = options.arguments;
  command.insert(command.begin(), built.program);
  const auto explain = [&](Trace& trace) {
    return explain_early_end(trace, !options.arguments.empty());
  };
  return trace_program({.command = std::move(command),
                        .output_to_stderr = options.output_to_stderr,
                        .simulated = simulated,
                        .exact = true,
                        .may_guess = true,
                        .loads_eagerly = true,
                        .explain_silence = explain,
                        .on_long_rerun = options.on_long_rerun,
                        .timeout = options.timeout,
                        .library_folders = {built.program.parent_path()},
                        .naming = {.shown_name = project::shown_name}});
}

}  // namespace

Judged run_project(const project::Project& project, const RunOptions& options) {
  const Origin origin = options.find_gpu ? Origin::gpu : Origin::sim;
  try {
    return build_and_run(project, options, origin);
  } catch (const MachineError& error) {
    return judge({.origin = origin, .problem = error.what()});
  } catch (const fs::filesystem_error& error) {
    return judge({.origin = origin, .problem = error.what()});
  }
}

}  // namespace overlab::program
