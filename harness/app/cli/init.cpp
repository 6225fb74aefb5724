#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/student/workspace/progress.h"
#include "base/text.h"

namespace overlab::cli::init_command {
namespace {

struct Options {
  std::string dir, assignment, course;
};

Exit run(const Options& options) {
  if (options.dir.empty()) throw InputError("name a folder for the workspace");
  const std::optional<workspace::Workspace> known = workspace::find_workspace(options.dir);
  if (known && (!fs::exists(options.dir) || !fs::equivalent(known->root, options.dir))) {
    throw InputError("{} lies inside the workspace {}; name that, or a folder outside it",
                     options.dir, known->root);
  }
  const Course course = workspace::open_course(options.course, known);
  const std::string assignment =
      options.assignment.empty() && known ? known->assignment : options.assignment;
  const workspace::Made made =
      workspace::init(options.dir, course, assignment_named(course, assignment));

  const std::vector<workspace::Standing> labs = workspace::standings(made.workspace, course);
  fmt::print("{} has {}: wrote {}", options.dir == "." ? "This folder" : options.dir,
             count_of(labs.size(), "lab"), count_of(made.written, "file"));
  if (made.kept > 0) fmt::print(", and left {} as they were", made.kept);
  fmt::print(".\n");
  if (const workspace::Standing* next = workspace::at_hand(labs)) {
    fmt::print("\nNext: cd {}\n      read README.md, edit solution.cu, and run `overlab check`\n",
               shell_word((fs::path(options.dir) / next->lab.folder).lexically_normal()));
  }
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("dir DIR", options.dir, "Where; files that are there already are kept")
      .required();
  arguments.option("--assignment NAME", options.assignment, "Only this assignment's labs");
  bind_course(arguments, options.course);
}

const Command command("init", Audience::students, "Make a workspace with the labs' starters", bind,
                      run);

}  // namespace
}  // namespace overlab::cli::init_command
