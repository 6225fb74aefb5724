#include "run/cases/run.h"

#include <fmt/core.h>

#include <cstring>

#include "base/layout.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "capture/ledger/ledger.h"
#include "run/compile/toolkit.h"
#include "run/program/environment.h"
#include "run/program/recording.h"
#include "run/project/closed_libraries.h"
#include "sim/program/variables.h"

namespace overlab::cases {
namespace {

using namespace std::chrono_literals;

/// Beyond its time limit, a run gets this long for what is not the program's doing: simulating
/// kernels, measuring their bytes, or waiting for a GPU's context.
constexpr std::chrono::milliseconds time_of_our_own = 3min;
/// A simulated call takes several times as long as a real one, and a busy machine must not turn
/// that into a timeout.
constexpr Nanos time_for_a_call = 80 * microsecond;
/// With this many calls queued, it is the simulator that fills the program's memory.
constexpr std::size_t many_calls = 500'000;
constexpr std::size_t most_output_shown = 8 << 10;
/// A program may print a line for each of millions of results. Only the start is kept.
constexpr std::uint64_t most_unread_output = std::uint64_t{512} << 20;

std::vector<std::string> arguments_of(const Trial& trial) {
  const auto& own = trial.program.arguments;
  return own ? trial.lab.rubric.program->arguments_for(trial.program_case, *own)
             : trial.program_case.arguments;
}

program::TraceOptions tracing_for(const Trial& trial, Way way) {
  const fs::path& file = trial.program.build->program;
  program::TraceOptions options{.command = arguments_of(trial),
                                .simulated = way == Way::simulated,
                                .exact = way == Way::simulated || way == Way::exact,
                                .loads_eagerly = way != Way::exact,
                                .timeout = trial.settings.timeout,
                                .library_folders = {file.parent_path()},
                                .naming = {.shown_name = trial.program.shown_name},
                                .loads_sources = false};
  options.command.insert(options.command.begin(), file);
  if (const std::optional<double> seconds = trial.program_case.timeout) {
    options.timeout = std::chrono::milliseconds(std::lround(*seconds * 1000));
  }
  return options;
}

void copy_from_lab(const Lab& lab, const std::string& name, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::copy(lab.dir / name, to, fs::copy_options::recursive | fs::copy_options::skip_existing);
}

sandbox::Isolation isolation_for(const Trial& trial, Way way, const Run& run) {
  sandbox::Isolation isolation = *trial.settings.isolation;
  const compile::Toolkit toolkit = compile::require_toolkit();
  isolation.readable = toolkit.library_dirs;
  isolation.readable.insert(isolation.readable.end(),
                            {toolkit.root / "compute-sanitizer", layout::lib_dir(),
                             trial.program.build->program.parent_path()});
  isolation.writable = {run.folder.path()};
  isolation.hidden.insert(isolation.hidden.end(), {trial.lab.reference, trial.lab.checker});
  std::erase(isolation.hidden, fs::path());
  isolation.gpu = way != Way::simulated;
  return isolation;
}

sandbox::Command command_for(const Trial& trial, Way way, const program::TraceOptions& tracing,
                             const Run& run) {
  const fs::path root = run.work().parent_path();
  const auto measure = way == Way::exact ? program::Measure::bytes : program::Measure::times;
  sandbox::Command command{
      .argv = tracing.command,
      .directory = run.work(),
      .environment = program::recording_environment(tracing, measure, root / "journals"),
      .streams = sandbox::Streams::separate,
      .limits = sandbox::Limits::for_student_code(tracing.timeout + time_of_our_own)};
  command.limits.disk += ledger::most_bytes;
  if (trial.rule().by_output()) {
    command.limits.output_kept = command.limits.output;
  } else {
    command.limits.output = most_unread_output;
  }
  if (way == Way::simulated || way == Way::ledger) {
    command.environment[ledger::folder_variable] = run.ledger();
  }
  command.environment[sim::call_allowance_variable] = std::to_string(time_for_a_call);
  if (!trial.settings.gpu_uuid.empty()) {
    command.environment["CUDA_VISIBLE_DEVICES"] = trial.settings.gpu_uuid;
  }
  if (!trial.program_case.input.empty()) {
    copy_from_lab(trial.lab, trial.program_case.input, root / "input");
    command.argv.insert(command.argv.begin(),
                        {"/bin/sh", "-c", R"(exec "$@" <"$0")", root / "input"});
  }
  if (trial.settings.isolation) command.isolation = isolation_for(trial, way, run);
  return command;
}

}  // namespace

void explain_end(Trace& trace, const sandbox::Outcome& outcome) {
  ProgramEnd& end = *trace.program;
  if (end.failure || end.signal == 0) return;
  if (outcome.ending == sandbox::Ending::memory_limit && !trace.measured() &&
      trace.calls.size() > many_calls) {
    trace.problem = fmt::format(
        "the simulator cannot hold {} CUDA calls; use larger pieces, or a GPU", trace.calls.size());
    end.signal = 0;  // it is no crash of the program's
  } else if (outcome.ending != sandbox::Ending::signalled) {
    end.failure = {.kind = Failure::Kind::timeout,
                   .message = "the program " + outcome.describe(),
                   .help = "look for a loop that never ends, or a size that is computed wrongly"};
  } else if (trace.calls.empty()) {
    end.failure = {
        .kind = Failure::Kind::crash,
        .message = fmt::format("the program was ended by signal {} ({})", end.signal,
                               ::strsignal(end.signal)),
        .help = "it had not called CUDA yet; check how it reads its arguments and files"};
  }
}

std::optional<std::string> Run::read_output_file(const std::string& name) const {
  std::error_code ignored;
  const fs::path file = fs::canonical(work() / name, ignored);
  if (!is_file(file) || !sandbox::holds(work(), file)) return std::nullopt;
  return read_file(file);
}

bool Trial::needs_gpu() const {
  return settings.gpu != 0 &&
         project::closed_library_used_in(program.build->program.parent_path()).first != nullptr;
}

std::unique_ptr<Run> Trial::run(Way way, const std::set<Id>& spoiled) const {
  auto run = std::make_unique<Run>();
  const fs::path journals = run->work().parent_path() / "journals";
  for (const fs::path& folder : {run->work(), run->ledger(), journals}) {
    fs::create_directory(folder);
  }
  for (const std::string& name : lab.rubric.program->provided) {
    copy_from_lab(lab, name, run->work() / name);
  }
  const program::TraceOptions tracing = tracing_for(*this, way);
  sandbox::Command command = command_for(*this, way, tracing, *run);
  command.environment[sim::spoil_variable] =
      join(spoiled, ",", [](Id id) { return std::to_string(id); });

  const auto start = [&] { run->outcome = sandbox::run(command); };
  if (way != Way::simulated && settings.with_gpu) {
    settings.with_gpu(start);
  } else {
    start();
  }

  Trace& trace = run->trace = program::read_recording(journals, run->outcome, tracing);
  trace.program->command.front() = "./program";
  trace.output = (run->outcome.output + run->outcome.errors).substr(0, most_output_shown);
  explain_end(trace, run->outcome);
  return run;
}

}  // namespace overlab::cases
