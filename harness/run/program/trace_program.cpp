#include "run/program/trace_program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/inject/journal.h"
#include "capture/lines/resolver.h"
#include "model/shared_events.h"
#include "run/compile/toolkit.h"
#include "run/program/missing_gpu.h"

namespace overlab::inject {
namespace {

fs::path library() { return layout::lib_dir() / "liboverlab-trace.so"; }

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
  if (dlopen(library().c_str(), RTLD_LAZY) != nullptr) return std::nullopt;
  const std::string reason = dlerror();
  auto folder = cupti_folder();
  if (folder && dlopen((*folder / "libcupti.so").c_str(), RTLD_LAZY) != nullptr &&
      dlopen(library().c_str(), RTLD_LAZY) != nullptr) {
    return folder;
  }
  throw MachineError(
      fmt::format("the tracing library does not load: {}; see `overlab doctor`", reason));
}

std::map<std::string, std::string> environment_for(const fs::path& journals) {
  const auto epoch = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch());
  std::map<std::string, std::string> environment{{"CUDA_INJECTION64_PATH", library()},
                                                 {folder_variable, journals},
                                                 {epoch_variable, std::to_string(epoch.count())}};
  if (const auto folder = prove_loadable()) {
    const std::string path = environment_value("LD_LIBRARY_PATH");
    environment["LD_LIBRARY_PATH"] =
        path.empty() ? folder->string() : path + ':' + folder->string();
  }
  return environment;
}

/// While it lives, Ctrl-C ends the program and not us, and its stdout goes where it was asked to.
class Foreground {
 public:
  explicit Foreground(Output output) {
    // A handler, unlike ignoring the signal, is not passed on to the program.
    struct sigaction action {};
    action.sa_handler = [](int) {};
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &interrupt_);
    if (output == Output::shared) return;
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
      processes.push_back(read_journal(file.path()));
    } catch (const MachineError& error) {
      processes.push_back({.problem = error.what()});
    }
  }
  return merge_processes(std::move(processes));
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
  if (untimed > 0) {
    trace.limits.push_back(
        fmt::format("CUPTI gave no times for {}; work has none if the program ends or faults "
                    "before it is done.",
                    count_of(untimed, "operation")));
  }
}

Trace run_and_record(const std::vector<std::string>& command, Output output) {
  const TempDir journals;
  const sandbox::Outcome outcome = [&] {
    const Foreground foreground(output);
    return sandbox::run({.argv = command,
                         .environment = environment_for(fs::absolute(journals.path())),
                         .streams = sandbox::Streams::inherited});
  }();

  Trace trace = read_journals(journals.path());
  if (trace.calls.empty() && trace.problem.empty()) trace.problem = why_cuda_did_not_start();
  const bool exited = outcome.ending == sandbox::Ending::exited;
  trace.program = {command, exited ? outcome.code : 0, exited ? 0 : outcome.code};
  lines::Resolver({}).resolve(trace);
  lines::load_sources(trace, fs::current_path());
  add_limits(trace);
  return trace;
}

}  // namespace

Trace trace_program(const std::vector<std::string>& command, Output output) {
  require_program(command.front());
  try {
    return run_and_record(command, output);
  } catch (const MachineError& error) {
    return {.problem = error.what()};
  } catch (const fs::filesystem_error& error) {
    return {.problem = fmt::format("{}; check $TMPDIR", error.what())};
  }
}

}  // namespace overlab::inject
