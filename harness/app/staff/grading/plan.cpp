#include "app/staff/grading/plan.h"

#include <algorithm>

#include "app/staff/grading/joins.h"
#include "app/staff/grading/journal.h"
#include "app/staff/grading/people.h"
#include "app/staff/sheet/groups.h"
#include "base/encoding.h"

namespace overlab::grading {
namespace {

sheet::ColumnRequest column_for(const GradeRequest& request, const Plan& plan) {
  const bool one_lab = plan.labs.size() == 1;
  sheet::ColumnRequest column{
      .titles = {plan.assignment.column, plan.assignment.name, plan.assignment.title},
      .points = plan.points()};
  if (one_lab && request.assignment.empty()) column.titles.push_back(plan.labs[0].rubric.title);
  if (!request.column.empty()) {
    column.titles = {request.column};
    column.must_exist = true;
  }
  return column;
}

void tell_of_roster(intake::DownloadOptions& options, const sheet::Roster& roster) {
  options.on_roster = [&](std::string_view word) {
    return !roster.with_key(word).empty() || !roster.with_name(word).empty();
  };
  options.ids_named = [&](std::string_view name) {
    std::set<std::string> ids;
    for (const sheet::Student* student : roster.with_name(name)) ids.insert(student->id);
    return ids;
  };
  for (const sheet::Student& student : roster.students) {
    if (roster.kind == sheet::Roster::Kind::canvas) options.canvas_ids.insert(student.id);
  }
}

}  // namespace

Assignment assignment_for(const GradeRequest& request, const Course& course) {
  if (request.labs.empty() == request.assignment.empty()) {
    throw InputError("say what to grade with either --assignment NAME or --lab LAB");
  }
  if (!request.assignment.empty()) return load_assignment(course, request.assignment);
  Assignment assignment;
  for (const std::string& word : request.labs) {
    const std::string& name = course.name_of(word).name;
    if (std::ranges::count(assignment.labs, name, &Assignment::Part::lab) > 0) continue;
    assignment.title += (assignment.labs.empty() ? "" : " + ") + name;
    assignment.labs.push_back({name});
  }
  assignment.name = assignment.column = assignment.title;
  return assignment;
}

double Plan::points() const {
  return assignment.points.value_or(labs.size() == 1 ? labs[0].rubric.points : 100);
}

void Plan::read_gradebook(const GradeRequest& request) {
  for (const char* name : {file::grades, file::upload, file::files}) {
    if (is_same_file(request.roster, fs::path(request.out) / name))
      throw InputError("grading writes {}, so keep the roster under another name", request.roster);
  }
  roster = sheet::read_roster(request.roster, request.encoding);
  if (roster->table.unread) unread.push_back(request.roster);
  if (!request.groups.empty())
    unknown_members = sheet::read_groups(request.groups, *roster, request.encoding);
  gradebook.emplace(*roster, column_for(request, *this));
}

Plan::Plan(const GradeRequest& request, const fs::path& scratch)
    : course(request.course), assignment(assignment_for(request, course)) {
  for (const Assignment::Part& part : assignment.labs) labs.push_back(course.lab(part.lab));

  const fs::path out = request.out;
  intake::DownloadOptions options{.scratch = scratch,
                                  .skipped = out,
                                  .encoding = request.encoding,
                                  .one_student = request.one_student};
  if (!request.roster.empty()) {
    read_gradebook(request);
    tell_of_roster(options, *roster);
  }
  download = intake::read_download(request.submissions, course, options);
  if (download.submissions.empty()) {
    throw InputError(
        "{} holds no submissions: it needs a folder, a .cu file or an archive for each student",
        request.submissions);
  }

  const auto has_unread_name = [](const intake::Submission& submission) {
    return has_unread(submission.id + submission.name);
  };
  if (std::ranges::any_of(download.submissions, has_unread_name))
    unread.push_back("a name in " + request.submissions);

  std::vector<sheet::Override> overrides;
  if (const fs::path path = out / file::overrides; fs::exists(path)) {
    overrides = sheet::read_overrides(path, request.encoding);
    if (request.encoding.empty() && !is_unicode(read_file(path))) unread.push_back(path);
  }
  try {
    const std::vector<sheet::Override> joins = take_joins(overrides, labs);
    people = match_people(download, roster ? &*roster : nullptr, overrides, joins);
    apply_overrides(overrides, *this);
    if (!request.only.empty()) only = &find_person(people, request.only, "--only");
  } catch (const InputError& error) {
    if (unread.empty() || contains(error.what(), "--encoding")) throw;
    throw InputError("{}\n{}", error.what(), sheet::not_utf8(unread[0]));
  }
}

}  // namespace overlab::grading
