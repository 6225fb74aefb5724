#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/student/workspace/workspace.h"
#include "base/text.h"

namespace overlab::cli::reset_command {
namespace {

struct Options {
  std::string lab, course;
};

Exit run(const Options& options) {
  const std::optional<workspace::Workspace> here = workspace::find_workspace(".");
  if (!here) throw InputError("this folder is not in a workspace; `overlab init DIR` makes one");
  const Lab lab = workspace::open_course(options.course, here).lab(options.lab);
  const std::vector<fs::path> backups = workspace::reset(*here, lab);
  fmt::print("{} is the starter.\n", here->solution(lab));
  for (const fs::path& backup : backups)
    fmt::print("Your version is kept in {}\n", shell_word(fs::proximate(backup)));
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("lab,--lab LAB", options.lab, "Its name or number").required();
  bind_course(arguments, options.course);
}

const Command command("reset", Audience::students, "Put a lab's starter back, and keep a backup",
                      bind, run);

}  // namespace
}  // namespace overlab::cli::reset_command
