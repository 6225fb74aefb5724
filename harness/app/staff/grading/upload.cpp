#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/staff/grading/grades_file.h"
#include "app/staff/grading/journal.h"
#include "app/staff/grading/outputs.h"

namespace overlab::grading {
namespace {

/// The ids and names of those who, by the folder's grades.csv, had handed in nothing.
std::set<std::string> who_had_no_grade(const fs::path& out) {
  std::map<std::string, bool> handed_in;
  std::map<std::string, std::string> names;
  for (const GradeLine& line : read_grades(out)) {
    handed_in[line.student] |= line.status != to_string(Standing::missing);
    names[line.student] = line.name;
  }
  std::set<std::string> words;
  for (const auto& [id, any] : handed_in) {
    if (!any) words.insert({id.substr(0, id.rfind(" (roster)")), names[id]});
  }
  words.erase("");
  return words;
}

/// The first release kept no record but its upload.csv. It copied the gradebook's cell for a
/// student who had handed in nothing, so that one is not its own.
sheet::WrittenRecord record_from_upload(const fs::path& out) try {
  const sheet::Roster sheet = sheet::read_roster(out / file::upload);
  const sheet::Gradebook book(sheet, {.titles = {sheet.table.header.back()}});
  const std::set<std::string> copied = who_had_no_grade(out);
  sheet::WrittenRecord record;
  for (const sheet::Student& student : sheet.students) {
    const std::optional<double> grade = sheet::points_in_cell(book.cells_of(student)[0]);
    if (grade && !copied.contains(student.id) && !copied.contains(student.name))
      record.column(book.title())[student.id] = {*grade};
  }
  return record;
} catch (const InputError&) {
  return {};
}

sheet::Gradebook::Shares shares_of(const Plan& plan, const ClassMarks& marks) {
  sheet::Gradebook::Shares shares;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    const std::optional<double> share = total_share(plan, marks[p]);
    if (plan.people[p].student != nullptr && share) shares[plan.people[p].student->id] = *share;
  }
  return shares;
}

std::string describe(const sheet::CellNews& news) {
  using News = sheet::CellFate::News;
  const std::string who = name_and_id(news.student->name, news.student->id);
  const std::string& cell = news.fate.exported;
  const std::string ours = news.grade ? sheet::format_number(*news.grade) : "no grade";
  if (news.fate.news == News::replaced) return fmt::format("{}: {} -> {}", who, cell, ours);
  if (news.fate.news == News::outlived)
    return who + ": overlab wrote a grade before and has none now; if it was uploaded, it stays";
  if (news.fate.action == sheet::CellFate::Action::leave_out)
    return fmt::format("{}: the roster's rows differ, so neither is sent; overlab has {}", who,
                       ours);
  return fmt::format("{}: {} stays; overlab has {}", who, cell, ours);
}

}  // namespace

void withdraw_upload(const fs::path& out) {
  if (!fs::exists(out / file::written)) record_from_upload(out).save(out / file::written);
  fs::remove(out / file::upload);
}

GradebookNews write_upload(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                           bool replace_grades) {
  sheet::WrittenRecord record = sheet::WrittenRecord::load(out / file::written);
  sheet::Upload upload = plan.gradebook->filled(
      shares_of(plan, marks), record.column(plan.gradebook->title()), replace_grades);
  record.save(out / file::written);
  write_file(out / file::upload, upload.csv);

  // Where overlab has another grade, there is something to decide.
  std::stable_partition(upload.news.begin(), upload.news.end(),
                        [](const auto& cell) { return cell.grade.has_value(); });
  GradebookNews news;
  for (const sheet::CellNews& cell : upload.news) {
    const bool replaced = cell.fate.news == sheet::CellFate::News::replaced;
    (replaced ? news.replaced : news.kept).push_back(describe(cell));
  }
  return news;
}

}  // namespace overlab::grading
