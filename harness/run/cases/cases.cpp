#include "run/cases/cases.h"

#include <fmt/core.h>

#include "run/cases/answer.h"
#include "run/cases/checker.h"
#include "run/cases/gpu.h"

namespace overlab::cases {
namespace {

/// A handout lacks what the instructor keeps back.
bool can_check_answers(const Lab& lab) {
  return lab.rubric.program->answer.checker.empty() ? fs::exists(lab.solution())
                                                    : !lab.checker.empty();
}

Answer judge_answer(const Trial& trial, const Run& run) {
  const Trace& trace = run.trace;
  const auto is_of_another_process = [](const Call& call) { return call.process != 0; };
  if (std::ranges::any_of(trace.calls, is_of_another_process)) {
    return {.undecided = "the program uses CUDA in several processes, and only one can be graded"};
  }
  if (!can_check_answers(trial.lab)) return take_on_trust(run);
  if (trial.rule().by_output()) return judge_output(trial, run);
  return judge_transfers(trial, run, trace.measured() ? trial.run(Way::ledger).get() : nullptr);
}

std::unique_ptr<Run> first_run(const Trial& trial) {
  if (trial.needs_gpu()) {
    return run_on_gpu_alone(trial, "the program uses a library that the simulator lacks");
  }
  std::unique_ptr<Run> run = trial.run(Way::simulated);
  const std::string& problem = run->trace.problem;
  if (problem.empty() || trial.settings.gpu == 0) return run;
  return run_on_gpu_alone(trial, problem.substr(0, problem.find(';')));
}

Trace run_case(const Trial& trial, CaseRun record) {
  const std::unique_ptr<Run> run = first_run(trial);
  Trace& trace = run->trace;
  const bool was_stopped = trace.program->failure.has_value();
  Answer answer;
  if (was_stopped) {
    answer.wrong = {.message = "the program did not finish"};
  } else if (trace.problem.empty()) {
    answer = judge_answer(trial, *run);
  }
  const bool adds_gpu = trial.settings.gpu != 0 && !trace.measured() && !was_stopped;
  if (adds_gpu && !answer.right.empty() && record.answer_checked) {
    confirm_on_gpu(trial, *run, answer);
  }

  record.id = trial.program_case.id;
  record.wrong = answer.wrong;
  for (const Attempt& attempt : answer.right) record.passes.push_back(pass_of(trace, attempt));
  trace.case_run = std::move(record);
  if (trace.problem.empty()) trace.problem = answer.undecided;
  if (adds_gpu && trial.program_case.speed && trace.problem.empty() && !trace.fault &&
      !trace.operations.empty()) {
    add_measured_times(trial, trace);
  }
  return std::move(trace);
}

Trace not_built(const Failure& failure) {
  if (failure.kind != Failure::Kind::compile) {
    return {.origin = Origin::sim, .problem = fmt::format("{}; {}", failure.message, failure.help)};
  }
  return {
      .origin = Origin::sim, .sites = {failure.site}, .program = ProgramEnd{.failure = failure}};
}

}  // namespace

void prepare(const Lab& lab, const Settings& settings) { prepare_checker(lab, settings); }

Trace run_cases(const Lab& lab, const submitted::Program& program, const Settings& settings) {
  const CaseRun record{.lab = lab.name,
                       .solution = program.name,
                       .seed = settings.seed,
                       .answer_checked = program.failure || can_check_answers(lab)};
  std::vector<Trace> traces;
  if (program.failure) {
    traces.push_back(not_built(*program.failure));
    traces.back().case_run = record;
  } else {
    for (const ProgramCase& one : lab.rubric.program->cases) {
      traces.push_back(run_case({lab, one, program, settings}, record));
    }
  }
  Trace first = std::move(traces.front());
  traces.erase(traces.begin());
  first.other_cases = std::move(traces);
  first.sources = program.sources;
  return first;
}

}  // namespace overlab::cases
