#include "app/cli/course_options.h"

#include "app/student/workspace/workspace.h"

namespace overlab::cli {

void bind_course(Arguments& arguments, std::string& course) {
  arguments.option("--course DIR", course, "Another course than the stock one");
}

std::string course_at_hand(const std::string& option) {
  if (!option.empty()) return option;
  const Course course = workspace::open_course(option, workspace::find_workspace("."));
  return course.is_stock() ? "" : course.dir().string();
}

std::optional<Assignment> assignment_named(const Course& course, const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(load_assignment(course, name));
}

}  // namespace overlab::cli
