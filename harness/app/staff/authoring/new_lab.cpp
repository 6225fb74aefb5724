#include "app/staff/authoring/new_lab.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "judge/course/course.h"

namespace overlab::authoring {
namespace {

void check_name(const std::string& name) {
  const bool fit =
      !name.empty() && name.size() <= 60 && name.front() >= 'a' && name.back() != '-' &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  if (!fit) {
    throw InputError(
        "'{}' cannot name a lab; use lower-case words with dashes, as in "
        "two-inputs, and no number in front: it gets the next one",
        name);
  }
}

int next_number(const fs::path& course_dir, const std::string& name) {
  if (!fs::is_directory(course_dir / "labs")) return 1;
  const Course course(course_dir);
  if (course.is_stock()) {
    throw InputError(
        "the stock course is replaced by every build and install; give --course a folder of your "
        "own");
  }
  if (const LabName* taken = course.find(name))
    throw InputError("{} has that lab already: {}", course_dir, taken->folder);
  return course.labs().empty() ? 1 : course.labs().back().number + 1;
}

}  // namespace

LabName name_new_lab(const fs::path& course_dir, const std::string& name) {
  check_name(name);
  if (fs::exists(course_dir) && !fs::is_directory(course_dir))
    throw InputError("{} is a file; name a folder for the course", course_dir);
  const int number = next_number(course_dir, name);
  return {number, name, fmt::format("{:02}-{}", number, name)};
}

std::string fill_in(std::string text, const LabName& lab,
                    const std::map<std::string, std::string>& slots) {
  text = replace_all(replace_all(text, "LAB_NAME", lab.name), "LAB_FOLDER", lab.folder);
  text = replace_all(text, "LAB_NUMBER", std::to_string(lab.number));
  for (const auto& [slot, value] : slots) text = replace_all(text, slot, value);
  return text;
}

std::vector<fs::path> write_new_files(const fs::path& course_dir, const CourseFiles& files) {
  std::vector<fs::path> paths;
  for (const auto& [file, text] : files) {
    if (fs::exists(paths.emplace_back(course_dir / file)))
      throw InputError("{} is there already; choose another name", paths.back());
  }
  for (const auto& [file, text] : files) write_file(course_dir / file, text);
  return paths;
}

}  // namespace overlab::authoring
