#include "app/staff/grading/autograder.h"

#include <fmt/core.h>

#include "app/staff/authoring/authoring.h"
#include "app/staff/grading/marker.h"
#include "app/staff/hosted/guard.h"
#include "app/staff/intake/archive.h"
#include "base/layout.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

hosted::Part part_for(const Journal& journal, const Person& person, const Lab& lab,
                      const Row& row) {
  const std::optional<Record> record = journal.load(person.id, lab.name);
  const std::string notes = join(row.notes, "; ");
  if (!record) {
    const Status status = row.standing == Standing::missing ? Status::failed : Status::unjudged;
    double max_score = lab.rubric.points;  // as in a result, less what a person scores
    for (const ManualItem& item : lab.rubric.manual) max_score -= item.points;
    return {{.lab = lab.name, .status = status, .max_score = max_score, .reason = notes},
            fmt::format("{}: {}\n", lab.name, notes)};
  }
  const check::Checked kept =
      check::rescore(lab, journal.load_trace(person.id, *record).value(), std::nullopt);
  hosted::Part part = hosted::part_of({lab.name, kept.trace, kept.analysis, &record->result});
  if (!notes.empty() && row.judged()) part.report += fmt::format("note: {}\n", notes);
  return part;
}

void add_folder(intake::ZipWriter& zip, const fs::path& folder, const fs::path& name) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const bool executable =
        (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
    zip.add(name / entry.path().lexically_relative(folder), read_file(entry), executable);
  }
}

}  // namespace

std::vector<hosted::Part> autograde(GradeRequest request) {
  const TempDir scratch;
  request.out = scratch.path();
  request.backend = "sim";
  request.one_student = true;
  const Plan plan(request, scratch.path());
  const Journal journal(request.out);
  std::optional<hosted::Guard> guard;
  if (!request.no_sandbox) guard.emplace(plan.course, request.submissions);
  Machine machine(request, guard ? guard->confine({}) : check::Options{});
  const Person& person = plan.people.at(0);
  const Marks marks =
      Marker(plan, journal, {.backend = request.backend, .machine = &machine}, scratch.path())
          .mark(person);

  double weights = 0;
  for (const Assignment::Part& part : plan.assignment.labs) weights += part.weight;
  std::vector<hosted::Part> parts;
  for (std::size_t i = 0; i < plan.labs.size(); ++i) {
    parts.push_back(part_for(journal, person, plan.labs[i], marks.rows[i]));
    parts.back().scale =
        plan.points() * plan.assignment.labs[i].weight / weights / plan.labs[i].rubric.points;
  }
  return parts;
}

void export_gradescope(const GradeRequest& request, const authoring::Package* package,
                       const fs::path& path) {
  const Course course(request.course);
  Assignment assignment = assignment_for(request, course);
  const TempDir scratch;
  assignment.name = "gradescope";
  if (assignment.file.empty()) {
    const std::string labs = join(assignment.labs, ", ", &Assignment::Part::lab);
    assignment.file = scratch.path() / "assignment.yaml";
    write_file(assignment.file, fmt::format("title: {}\nlabs: [{}]\n", assignment.title, labs));
  }
  const fs::path handout = scratch.path() / "handout";
  authoring::write_handout(handout, course, assignment, {.package = package});
  for (const Assignment::Part& part : assignment.labs)
    authoring::add_answers(handout, course.lab(part.lab));

  intake::ZipWriter zip(path);
  for (const char* script : {"setup.sh", "run_autograder"}) {
    zip.add(script, read_file(layout::share_dir() / "source/templates/gradescope" / script), true);
  }
  zip.add("not-graded.json", hosted::gradescope_results({hosted::unjudged_part(
                                 "overlab did not finish, and the autograder's output says why")}));
  if (request.no_sandbox)
    zip.add("no-sandbox", "While this is here, submissions run unconfined.\n");
  add_folder(zip, handout, "overlab");
  zip.finish();
}

}  // namespace overlab::grading
