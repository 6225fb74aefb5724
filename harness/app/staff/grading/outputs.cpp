#include "app/staff/grading/outputs.h"

#include "app/staff/grading/alike.h"
#include "app/staff/grading/grades_file.h"
#include "app/staff/sheet/overrides.h"

namespace overlab::grading {
namespace {

std::string files_csv(const Plan& plan, const ClassMarks& marks) {
  std::string csv = "student,file,use\n";
  for (const intake::FileNote& file : plan.download.strays)
    csv += sheet::csv_line({"", file.path, file.note});
  for (std::size_t p = 0; p < marks.size(); ++p) {
    for (const intake::FileNote& file : marks[p].files)
      csv += sheet::csv_line({plan.people[p].id, file.path, file.note});
  }
  return csv;
}

}  // namespace

Changes write_outputs(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                      bool replace_grades) {
  Changes changes{.moves = moves_since_last(out, plan, marks)};
  withdraw_upload(out);
  if (!fs::exists(out / file::overrides))
    write_file(out / file::overrides, sheet::overrides_header);
  write_feedback(out, plan, marks);
  write_file(out / file::files, files_csv(plan, marks));
  if (plan.gradebook) changes.gradebook = write_upload(out, plan, marks, replace_grades);
  write_file(out / file::page, class_page(plan, marks, changes.gradebook));
  write_file(out / file::grades, grades_csv(plan, marks));
  write_sources_to_compare(out / file::to_compare, plan, marks);
  return changes;
}

}  // namespace overlab::grading
