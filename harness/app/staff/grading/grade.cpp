#include "app/staff/grading/grade.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/staff/grading/marker.h"
#include "app/staff/grading/outputs.h"
#include "app/staff/grading/progress.h"
#include "app/staff/grading/slurm.h"
#include "base/encoding.h"

namespace overlab::grading {
namespace {

using Clock = std::chrono::steady_clock;

/// Mistakes that show without the results' folder, which is then not made.
void check_call(const GradeRequest& request) {
  if (request.rescore && (request.rerun || request.slurm.wanted)) {
    throw InputError("--rescore runs nothing, so it does not go with --rerun or --slurm");
  }
  if (request.roster.empty() && (request.replace_grades || !request.groups.empty())) {
    throw InputError("--groups and --replace-grades need --roster, with the gradebook's export");
  }
  if (!request.encoding.empty()) check_encoding(request.encoding);
  if (!fs::exists(request.submissions))
    throw InputError("there is no file or folder {}", request.submissions);
  if (is_same_file(request.submissions, request.out))
    throw InputError("--out must be another folder than the submissions");
  if (request.rescore && Journal(request.out).students().empty())
    throw InputError("{} has no results to rescore; grade without --rescore first", request.out);
}

/// Settles the request's back end, and what the folder's results will have in common.
BatchState state_for(GradeRequest& request, const Journal& journal) {
  BatchState state = journal.state();
  if (request.backend.empty()) request.backend = request.rescore ? state.backend : "gpu";
  const bool redoes_all = request.rerun && request.only.empty();
  if (state.backend != request.backend && !state.backend.empty() && !redoes_all &&
      !journal.students().empty()) {
    throw InputError(
        "{0} was graded with --backend {1}, and a batch does not mix back ends. Add --backend {1}; "
        "or grade everyone again with --backend {2} --rerun; or use another --out",
        request.out, state.backend, request.backend);
  }
  state.backend = request.backend;
  const std::string scope = fmt::format("{}@", request.only);
  if (!request.rerun) {
    state.rerun.clear();
  } else if (!state.rerun.starts_with(scope)) {
    state.rerun =
        scope + std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  }
  return state;
}

int threads_for(const GradeRequest& request, const Policy& policy) {
  if (request.jobs > 0) return request.jobs;
  return policy.machine == nullptr ? usable_cores() : policy.machine->useful_threads();
}

/// One task of a Slurm array. It only adds to the journal; whoever submitted it writes the rest.
Exit grade_share(const GradeRequest& request) {
  const TempDir scratch;
  const Journal journal(request.out);
  const Plan plan(request, scratch.path());
  Machine machine(request, plan.course);
  const Policy policy{
      .backend = request.backend, .rerun = journal.state().rerun, .machine = &machine};
  const std::vector<const Person*> share = share_of(plan, request.slurm.task, request.slurm.tasks);
  const Marker marker(plan, journal, policy, scratch.path());
  mark_all(std::bind_front(&Marker::mark, &marker), share, threads_for(request, policy),
           std::bind_front(report_progress, request));
  report_finished(request);
  return Exit::ok;
}

Exit exit_of(const Plan& plan, const ClassMarks& marks) {
  for (std::size_t p = 0; p < marks.size(); ++p) {
    if (plan.only != nullptr && plan.only != &plan.people[p]) continue;
    if (std::ranges::count(marks[p].rows, Standing::unjudged, &Row::standing) > 0)
      return Exit::unjudged;
  }
  return Exit::ok;
}

}  // namespace

Exit grade(GradeRequest request) {
  if (request.slurm.task >= 0) return grade_share(request);
  const Clock::time_point start = Clock::now();
  check_call(request);
  const Journal journal(request.out);
  const Descriptor lock = journal.lock();
  BatchState state = state_for(request, journal);

  // In the results' folder, so that the next run clears up after one that was killed.
  const fs::path scratch_parent = journal.dir() / ".scratch";
  std::error_code ignored;
  fs::remove_all(scratch_parent, ignored);
  fs::create_directory(scratch_parent, ignored);
  const TempDir scratch(scratch_parent);
  const Plan plan(request, scratch.path());

  std::optional<Machine> machine;
  Policy policy{.backend = request.backend, .rerun = state.rerun, .rescore = request.rescore};
  if (!request.rescore && !request.slurm.wanted)
    policy.machine = &machine.emplace(request, plan.course);
  journal.save_state(state);
  for (const Lab& lab : plan.labs) journal.save_rubric(plan.course, lab);
  if (request.slurm.wanted && !grade_through_slurm(request, plan)) return Exit::unjudged;

  try {
    std::vector<const Person*> everyone;
    for (const Person& person : plan.people) everyone.push_back(&person);
    const Marker marker(plan, journal, policy, scratch.path());
    std::optional<Progress> progress(everyone.size());
    const ClassMarks marks =
        mark_all(std::bind_front(&Marker::mark, &marker), everyone, threads_for(request, policy),
                 [&](std::size_t done, std::size_t worked) { progress->show(done, worked); });
    progress.reset();

    const Changes changes = write_outputs(journal.dir(), plan, marks, request.replace_grades);
    journal.save_state({.backend = state.backend});
    const std::chrono::duration<double> spent = Clock::now() - start;
    fmt::print("{}", summary(request, plan, journal, marks, changes, spent.count()));
    return exit_of(plan, marks);
  } catch (const MachineError& error) {
    throw MachineError("{}\nThe finished results are kept; the same command goes on from there.",
                       error.what());
  }
}

}  // namespace overlab::grading
