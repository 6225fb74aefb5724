#include "app/staff/authoring/observation.h"

#include <ctime>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "run/cases/groups.h"
#include "run/cases/model_answer.h"
#include "run/cases/run.h"
#include "run/check/check.h"

namespace overlab::authoring {
namespace {

cases::Settings usual_settings() {
  const check::Options usual;
  return {.cache = usual.cache, .timeout = usual.timeout};
}

Produce produce_of(const cases::Run& run, const Lab& lab) {
  Produce produce{.output = run.outcome.output};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(run.work())) {
    const std::string name = entry.path().lexically_relative(run.work());
    if (entry.is_regular_file() && !fs::exists(lab.dir / name))
      produce.files[name] = read_file(entry);
  }
  return produce;
}

void require_a_good_end(const cases::Run& run, const ProgramCase& one) {
  const Trace& trace = run.trace;
  const std::string said(trim(trace.output));
  if (!run.outcome.succeeded() && (trace.problem.empty() || trace.calls.empty())) {
    throw InputError("the program {}{}{}", run.outcome.describe(),
                     one.arguments.empty() ? "; if it needs arguments, put them after --" : "",
                     said.empty() ? "" : "\n" + said);
  }
  if (trace.problem.empty()) return;
  throw InputError("the program cannot be made a lab as it is: {}{}", trace.problem,
                   trace.calls.empty() && !said.empty() ? "\n" + said : "");
}

/// Everything that comes down, and the last pass's alone: a program that compares two passes
/// notices nothing when both are spoiled.
std::set<std::set<Id>> ways_to_spoil(const Trace& trace) {
  const cases::Flows flows = cases::find_flows(trace);
  const std::vector<cases::Attempt> attempts = cases::lone_attempts(trace, flows);
  if (attempts.empty()) {
    throw InputError("no result of a kernel reaches the host, so there is no answer to judge");
  }
  std::set<Id> last;
  for (const cases::Piece& piece : attempts.back().outputs) last.insert(piece.operation);
  return {cases::all_deliveries(flows), last};
}

}  // namespace

std::vector<Observation> observe(const Lab& lab, const submitted::Program& program) {
  const cases::Settings settings = usual_settings();
  std::vector<Observation> observations;
  for (const ProgramCase& one : lab.rubric.program->cases) {
    const cases::Trial trial{lab, one, program, settings};
    const std::time_t started = std::time(nullptr);
    const std::unique_ptr<cases::Run> first = trial.run(cases::Way::simulated);
    require_a_good_end(*first, one);
    Observation& seen = observations.emplace_back(Observation{.first = produce_of(*first, lab)});
    seen.is_elementwise = cases::is_elementwise(cases::values_of_largest_pass(*first));
    for (const std::set<Id>& spoiled : ways_to_spoil(first->trace))
      seen.spoiled.push_back(produce_of(*trial.run(cases::Way::simulated, spoiled), lab));
    // srand(time(0)) gives the same inputs within one second.
    std::this_thread::sleep_until(std::chrono::system_clock::from_time_t(started) +
                                  std::chrono::seconds(2));
    seen.again = produce_of(*trial.run(cases::Way::simulated), lab);
  }
  return observations;
}

std::vector<std::string> rewritten_files(const Lab& lab, const submitted::Program& program) {
  const ProgramRubric& rubric = *lab.rubric.program;
  if (rubric.provided.empty()) return {};
  const cases::Settings settings = usual_settings();
  std::vector<std::string> names;
  for (const ProgramCase& one : rubric.cases) {
    const auto run = cases::Trial{lab, one, program, settings}.run(cases::Way::simulated);
    // A copy keeps its bytes, and a spoiled run writes others.
    const auto spoiled = cases::Trial{lab, one, program, settings}.run(
        cases::Way::simulated, cases::all_deliveries(cases::find_flows(run->trace)));
    for (const std::string& name : rubric.provided) {
      if (spoiled->read_output_file(name) != read_file(lab.dir / name)) names.push_back(name);
    }
  }
  return names;
}

}  // namespace overlab::authoring
