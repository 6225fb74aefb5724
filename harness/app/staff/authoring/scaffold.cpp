#include "app/staff/authoring/authoring.h"
#include "app/staff/authoring/new_lab.h"
#include "base/error.h"
#include "base/layout.h"

namespace overlab::authoring {

std::vector<fs::path> scaffold_lab(const fs::path& course_dir, const std::string& name) {
  const LabName lab = name_new_lab(course_dir, name);
  const fs::path from = layout::share_dir() / "source/templates/lab";
  if (!fs::is_directory(from)) {
    throw InputError("this overlab came in a handout, which has no model lab to copy");
  }
  CourseFiles files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    if (entry.is_regular_file())
      files[fill_in(entry.path().lexically_relative(from), lab)] = fill_in(read_file(entry), lab);
  }
  return write_new_files(course_dir, files);
}

}  // namespace overlab::authoring
