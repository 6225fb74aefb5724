#include "run/program/trace_program.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/inject/journal.h"
#include "model/shared_events.h"
#include "run/program/environment.h"
#include "run/program/missing_gpu.h"

namespace overlab::program {
namespace {

/// While it lives, Ctrl-C ends the program and not us, and its stdout goes where it was asked to.
class Foreground {
 public:
  explicit Foreground(bool output_to_stderr) {
    // A handler, unlike ignoring the signal, is not passed on to the program.
    struct sigaction action {};
    action.sa_handler = [](int) {};
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &interrupt_);
    if (!output_to_stderr) return;
    stdout_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    if (stdout_) dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;

  ~Foreground() {
    sigaction(SIGINT, &interrupt_, nullptr);
    if (stdout_) dup2(stdout_.get(), STDOUT_FILENO);
  }

 private:
  struct sigaction interrupt_ {};
  Descriptor stdout_;
};

void require_program(const std::string& name) {
  const bool is_path = name.find('/') != name.npos;
  if (is_path && fs::is_regular_file(name) && access(name.c_str(), X_OK) != 0) {
    throw InputError(fmt::format("{} is not a program; compile it with `nvcc -g` first", name));
  }
  if (!sandbox::find_program(name).empty()) return;
  const bool is_here = !is_path && fs::is_regular_file(name);
  throw InputError(fmt::format("there is no program '{}'{}", name,
                               is_here ? fmt::format("; did you mean ./{}?", name) : ""));
}

Trace read_journals(const fs::path& folder) {
  std::vector<Trace> processes;
  for (const auto& file : fs::directory_iterator(folder)) {
    try {
      processes.push_back(inject::read_journal(file.path()));
    } catch (const MachineError& error) {
      processes.push_back({.problem = error.what()});
    }
  }
  return inject::merge_processes(std::move(processes));
}

void add_limits(Trace& trace) {
  if (trace.calls.empty()) return;
  const auto has_line = [&](const Call& call) { return trace.frame(call.site) != nullptr; };
  if (std::none_of(trace.calls.begin(), trace.calls.end(), has_line)) {
    trace.limits.emplace_back(
        "There are no source lines; to get them, compile with `nvcc -g` and do not strip.");
  }
  if (!model::events_shared_unseen(trace).empty()) {
    trace.limits.emplace_back(
        "An event is shared with something that was not traced, so some of its records are not "
        "seen.");
  }
  const auto untimed = static_cast<std::size_t>(
      std::count_if(trace.operations.begin(), trace.operations.end(), [](const Operation& one) {
        return !one.timed && !on_host(one.kind) && one.kind != OperationKind::host_copy;
      }));
  if (!trace.measured()) {
    trace.limits.insert(trace.limits.begin(),
                        "Real times. The program ran on the simulator, so every time is predicted, "
                        "even those that its own timers gave and that it printed.");
  } else if (untimed > 0) {
    trace.limits.push_back(
        fmt::format("CUPTI gave no times for {}; work has none if the program ends or faults "
                    "before it is done.",
                    count_of(untimed, "operation")));
  }
}

sandbox::Outcome run_in_foreground(const TraceOptions& options, const fs::path& journals) {
  // The simulator keeps the time limit itself, unless the program takes its signal away.
  constexpr std::chrono::minutes time_for_kernels(30);
  sandbox::Limits limits{.time = options.timeout};
  if (options.simulated && limits.time.count() > 0) limits.time += time_for_kernels;
  const Foreground foreground(options.output_to_stderr);
  return sandbox::run({.argv = options.command,
                       .environment = recording_environment(options, journals),
                       .streams = sandbox::Streams::inherited,
                       .limits = limits});
}

ProgramEnd end_of(const sandbox::Outcome& outcome, const TraceOptions& options) {
  ProgramEnd end{.command = options.command};
  if (outcome.ending == sandbox::Ending::exited) {
    end.exit_code = outcome.code;
  } else {
    end.signal = outcome.ending == sandbox::Ending::signalled ? outcome.code : SIGKILL;
  }
  const bool stopped_itself =
      options.simulated && options.timeout.count() > 0 && end.signal == SIGXCPU;
  if (stopped_itself || outcome.ending == sandbox::Ending::time_limit) {
    end.failure = {.kind = Failure::Kind::timeout,
                   .message = fmt::format("the program was still running after {:g} s",
                                          std::chrono::duration<double>(options.timeout).count()),
                   .help =
                       "look for a loop that never ends, or input that it waits for; or raise "
                       "--timeout"};
  }
  return end;
}

Trace run_and_record(const TraceOptions& options) {
  const TempDir journals;
  const sandbox::Outcome outcome = run_in_foreground(options, fs::absolute(journals.path()));
  Trace trace = read_journals(journals.path());
  trace.origin = options.simulated ? Origin::sim : Origin::gpu;
  trace.program = end_of(outcome, options);
  lines::Resolver(options.naming).resolve(trace);
  lines::load_sources(trace, fs::current_path());
  add_limits(trace);
  return trace;
}

}  // namespace

Trace trace_program(const TraceOptions& options) {
  require_program(options.command.front());
  const Origin origin = options.simulated ? Origin::sim : Origin::gpu;
  try {
    Trace trace = run_and_record(options);
    if (trace.calls.empty() && trace.problem.empty() && !options.can_start_cuda) {
      trace.problem = why_cuda_did_not_start();
    }
    return trace;
  } catch (const MachineError& error) {
    return {.origin = origin, .problem = error.what()};
  } catch (const fs::filesystem_error& error) {
    return {.origin = origin, .problem = fmt::format("{}; check $TMPDIR", error.what())};
  }
}

}  // namespace overlab::program
