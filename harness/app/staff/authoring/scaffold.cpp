#include <fmt/core.h>

#include <map>

#include "app/staff/authoring/authoring.h"
#include "base/error.h"
#include "base/layout.h"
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

std::string fill_in(std::string text, const std::map<std::string, std::string>& slots) {
  for (const auto& [slot, value] : slots) text = replace_all(text, slot, value);
  return text;
}

}  // namespace

std::vector<fs::path> scaffold_lab(const fs::path& course_dir, const std::string& name) {
  check_name(name);
  const fs::path from = layout::share_dir() / "source/templates/lab";
  if (!fs::is_directory(from)) {
    throw InputError("this overlab came in a handout, which has no model lab to copy");
  }
  if (fs::exists(course_dir) && !fs::is_directory(course_dir))
    throw InputError("{} is a file; name a folder for the course", course_dir);

  const int number = next_number(course_dir, name);
  const std::map<std::string, std::string> slots = {
      {"LAB_NAME", name},
      {"LAB_NUMBER", std::to_string(number)},
      {"LAB_FOLDER", fmt::format("{:02}-{}", number, name)}};
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    if (!entry.is_regular_file()) continue;
    const fs::path file = course_dir / fill_in(entry.path().lexically_relative(from), slots);
    if (fs::exists(file)) throw InputError("{} is there already; choose another name", file);
    files[file] = fill_in(read_file(entry), slots);
  }

  std::vector<fs::path> written;
  for (const auto& [file, text] : files) {
    write_file(file, text);
    written.push_back(file);
  }
  return written;
}

}  // namespace overlab::authoring
