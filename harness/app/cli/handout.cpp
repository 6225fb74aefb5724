#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/staff/authoring/authoring.h"
#include "base/text.h"

namespace overlab::cli::handout_command {
namespace {

struct Options {
  std::string dir, assignment, course;
};

Exit run(const Options& options) {
  if (options.dir.empty()) throw InputError("name a folder for the handout");
  const Course course(course_at_hand(options.course));
  const std::size_t labs =
      authoring::write_handout(options.dir, course, assignment_named(course, options.assignment));
  fmt::print(
      "{} has overlab's source and {}, with no references or answer keys.\n"
      "Commit it, and have students follow its README.\n",
      options.dir, count_of(labs, "lab"));
  if (course.is_stock())
    fmt::print("The stock labs' answers are public, in overlab's own repository.\n");
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("dir DIR", options.dir, "A new folder, or an empty clone").required();
  arguments.option("--assignment NAME", options.assignment, "Only this assignment's labs");
  bind_course(arguments, options.course);
}

const Command command("handout", Audience::staff, "Write the repository that students clone", bind,
                      run);

}  // namespace
}  // namespace overlab::cli::handout_command
