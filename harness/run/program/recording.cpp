#include "run/program/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "capture/inject/journal.h"
#include "model/managed.h"
#include "model/shared_events.h"

namespace overlab::program {
namespace {

Trace read_journals(const fs::path& folder) {
  std::vector<Trace> processes;
  for (const auto& file : fs::directory_iterator(folder)) {
    if (!fs::is_regular_file(file.symlink_status())) continue;
    try {
      processes.push_back(inject::read_journal(file.path()));
    } catch (const MachineError& error) {
      processes.push_back({.problem = error.what()});
    }
  }
  return inject::merge_processes(std::move(processes));
}

void name_unmeasured_kernels(Trace& trace) {
  constexpr std::size_t most_named = 12;
  constexpr std::size_t longest_name = 80;
  std::set<Id> names;
  for (const Operation& operation : trace.operations) {
    if (operation.is_guessed()) names.insert(operation.name);
  }
  if (names.empty()) return;
  std::vector<std::string> shown;
  for (const Id id : names) {
    const std::string name(id == none ? "one with no name" : trace.name(id));
    shown.push_back(name.size() > longest_name ? name.substr(0, longest_name) + "..." : name);
  }
  if (shown.size() > most_named) {
    shown.resize(most_named);
    shown.push_back(fmt::format("and {} more", names.size() - most_named));
  }
  trace.limits.push_back(fmt::format(
      "Races with the kernels whose bytes could not be measured, which are unchecked: {}. That is "
      "so of one that uses textures or tensor maps, launches kernels, or does not finish.",
      join(shown, ", ")));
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
      std::count_if(trace.operations.begin(), trace.operations.end(), [&](const Operation& one) {
        return !one.timed && !on_host(one.kind) && one.kind != OperationKind::host_copy &&
               !model::is_prefetch(trace, one);
      }));
  if (!trace.measured()) {
    trace.limits.emplace(trace.limits.begin(), predicted_times_limit);
  } else if (trace.exact) {
    name_unmeasured_kernels(trace);
  } else if (untimed > 0) {
    trace.limits.push_back(
        fmt::format("CUPTI gave no times for {}; work has none if the program ends or faults "
                    "before it is done.",
                    count_of(untimed, "operation")));
  }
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

}  // namespace

Trace read_recording(const fs::path& journals, const sandbox::Outcome& outcome,
                     const TraceOptions& options) {
  Trace trace = read_journals(journals);
  trace.origin = options.simulated ? Origin::sim : Origin::gpu;
  trace.program = end_of(outcome, options);
  lines::Resolver(options.naming).resolve(trace);
  if (options.loads_sources) lines::load_sources(trace, fs::current_path());
  add_limits(trace);
  return trace;
}

}  // namespace overlab::program
