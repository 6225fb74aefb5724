#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/cli/package_options.h"
#include "app/staff/authoring/authoring.h"
#include "base/text.h"

namespace overlab::cli::handout_command {
namespace {

struct Options {
  std::string dir, assignment, course, url;
  PackageOptions carried;
};

Exit run(const Options& options) {
  if (options.dir.empty()) throw InputError("name a folder for the handout");
  const Course course(course_at_hand(options.course));
  const std::optional<Assignment> assignment = assignment_named(course, options.assignment);
  const std::optional<authoring::Package> package = options.carried.choose();
  const std::size_t labs =
      authoring::write_handout(options.dir, course, assignment,
                               {.package = package ? &*package : nullptr, .url = options.url});
  fmt::print(
      "{} has {}, a Colab notebook and {}, with no references or answer keys.\n"
      "Commit it, and have students follow its README.\n",
      options.dir, package ? "overlab from " + package->origin().string() : "overlab's source",
      count_of(labs, "lab"));
  if (course.is_stock())
    fmt::print("The stock labs' answers are public, in overlab's own repository.\n");
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("dir DIR", options.dir, "A new folder, or an empty clone").required();
  arguments.option("--assignment NAME", options.assignment, "Only this assignment's labs");
  arguments.option("--url URL", options.url,
                   "Where students will clone it from, for the notebook to do the same");
  options.carried.bind(arguments);
  bind_course(arguments, options.course);
}

const Command command("handout", Audience::staff, "Write the repository that students clone", bind,
                      run);

}  // namespace
}  // namespace overlab::cli::handout_command
