#include "run/cases/model_answer.h"

#include <mutex>

#include "base/error.h"
#include "run/cases/groups.h"

namespace overlab::cases {
namespace {

ModelAnswer work_out(const Trial& student) {
  const Lab& lab = student.lab;
  Settings settings = student.settings;
  settings.isolation.reset();
  const submitted::Program program = submitted::build(
      lab, {.solution = lab.solution(), .gpu = settings.gpu, .cache = settings.cache});
  if (program.failure && program.failure->kind == Failure::Kind::compile) {
    throw InputError("{} does not build: {}", lab.solution(), program.failure->message);
  }
  if (program.failure) throw MachineError(program.failure->message);

  const Trial trial{lab, student.program_case, program, settings};
  std::unique_ptr<Run> run = trial.needs_gpu() ? nullptr : trial.run(Way::simulated);
  if (!run || (!run->trace.problem.empty() && settings.gpu != 0)) run = trial.run(Way::timed);
  if (!run->trace.problem.empty()) {
    throw MachineError("the lab's own solution cannot be run: {}", run->trace.problem);
  }
  if (!run->outcome.succeeded()) {
    throw InputError("{} {} in the case '{}'", lab.solution(), run->outcome.describe(),
                     trial.program_case.id);
  }

  ModelAnswer answer{.output = run->outcome.output};
  for (const std::string& name : trial.rule().files) {
    std::optional<std::string> bytes = run->read_output_file(name);
    if (!bytes) {
      throw InputError("{} does not write {} in the case '{}'", lab.solution(), name,
                       trial.program_case.id);
    }
    answer.files[name] = std::move(*bytes);
  }
  for (const Attempt& attempt : lone_attempts(run->trace, find_flows(run->trace))) {
    answer.size = std::max(answer.size, attempt.size);
  }
  if (trial.rule().elementwise) answer.values = values_of_largest_pass(*run);
  return answer;
}

}  // namespace

PassValues values_of_largest_pass(const Run& run) {
  const Flows flows = find_flows(run.trace);
  const std::vector<Attempt> attempts = lone_attempts(run.trace, flows);
  if (attempts.empty()) return {};
  const Attempt& largest =
      *std::ranges::max_element(attempts.rbegin(), attempts.rend(), {}, &Attempt::size);
  return values_of(run.trace, flows, ledger::Reader(run.ledger()), largest);
}

const ModelAnswer& model_answer(const Trial& trial) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, ModelAnswer> known;
  const std::lock_guard lock(mutex);
  const std::pair key(trial.lab.version.runs, trial.program_case.id);
  if (!known.contains(key)) known.emplace(key, work_out(trial));
  return known.at(key);
}

}  // namespace overlab::cases
