#include "run/program/trace_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "capture/exact/join.h"
#include "run/program/missing_gpu.h"
#include "run/program/witness.h"

namespace overlab::program {
namespace {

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

/// Patched kernels are some hundred times slower, and patching a library takes a while.
Runs::Duration exact_time_limit(const Trace& timed, Runs::Duration took) {
  using namespace std::chrono;
  nanoseconds kernels{0};
  for (const Operation& operation : timed.operations) {
    if (operation.kind != OperationKind::kernel || !operation.timed) continue;
    kernels += nanoseconds(operation.end - operation.start);
  }
  return ceil<seconds>(1min + 10 * took + 1000 * kernels);
}

/// Patching all the kernels of cuBLAS or its like takes many seconds. Thrust's and CUB's are in the
/// program itself.
bool uses_large_library(const Trace& trace) {
  return std::ranges::any_of(trace.sites, [](const Site& site) {
    return !site.library.empty() && !contains(site.library, "::");
  });
}

/// Replaces a GPU's timed trace with an exact one that has its times. Returns why not, if it
/// cannot.
std::string measure_bytes(Trace& trace, const TraceOptions& options, Runs& runs) {
  if (std::string problem = problem_with_measuring(); !problem.empty()) return problem;
  const int signal = trace.program->signal;
  if (trace.program->failure || signal == SIGINT || signal == SIGTERM || signal == SIGHUP) {
    return "the program was stopped, and so was not run again";
  }
  Trace exact = runs.exact(exact_time_limit(trace, runs.first_took()),
                           options.loads_eagerly && !uses_large_library(trace));
  // A race is itself a reason for two runs to end differently, as at an assertion.
  const std::string reason = exact::why_runs_differ(exact, trace);
  if (!reason.empty() && !(exact.problem.empty() && first_race(analyze(exact)))) return reason;
  exact::add_times(exact, trace);
  trace = std::move(exact);
  return "";
}

Trace record(const TraceOptions& options, Runs& runs) {
  Trace trace = runs.first();
  if (!trace.problem.empty()) return trace;
  if (trace.calls.empty() && options.explain_silence)
    trace.problem = options.explain_silence(trace);
  if (trace.operations.empty() || !options.exact || options.simulated) return trace;

  const std::string reason = measure_bytes(trace, options, runs);
  if (reason.empty()) return trace;
  if (options.may_guess) {
    trace.limits.push_back(fmt::format(
        "Kernels' exact bytes, which are guessed here: {}. `--backend sim` measures them.",
        reason));
  } else {
    trace.problem = "kernels' bytes were not measured: " + reason;
  }
  return trace;
}

Judged record_and_judge(const TraceOptions& options) {
  if (options.exact && !options.may_guess && !options.simulated) {
    if (const std::string problem = problem_with_measuring(); !problem.empty()) {
      throw MachineError("kernels' bytes cannot be measured: {}", problem);
    }
  }
  Runs runs(options);
  Judged judged = judge(record(options, runs));
  if (!options.exact) return judged;
  std::optional<Witness> witness = find_witness(judged.trace, judged.analysis, runs);
  if (!witness) return judged;
  judged.trace.program->witness = std::move(witness);
  return judge(std::move(judged.trace));
}

}  // namespace

Judged judge(Trace trace) {
  Analysis analysis = analyze(trace);
  return {std::move(trace), std::move(analysis)};
}

Judged trace_program(const TraceOptions& options) {
  require_program(options.command.front());
  const Origin origin = options.simulated ? Origin::sim : Origin::gpu;
  try {
    return record_and_judge(options);
  } catch (const MachineError& error) {
    return judge({.origin = origin, .problem = error.what()});
  } catch (const fs::filesystem_error& error) {
    return judge({.origin = origin, .problem = fmt::format("{}; check $TMPDIR", error.what())});
  }
}

}  // namespace overlab::program
