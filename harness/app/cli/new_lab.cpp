#include <fmt/core.h>

#include "app/cli/course_options.h"
#include "app/staff/authoring/authoring.h"
#include "base/text.h"

namespace overlab::cli::new_lab_command {
namespace {

struct Options {
  std::string name, course;
};

Exit run(const Options& options) {
  if (options.course.empty()) throw InputError("--course needs the name of a folder");
  for (const fs::path& file : authoring::scaffold_lab(options.course, options.name)) {
    fmt::print("  {}\n", file.lexically_normal());
  }
  fmt::print(
      "\nIt passes as it stands. Change it a step at a time, and after each run\n"
      "  overlab verify {} --course {}\n",
      options.name, shell_word(options.course));
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("name NAME", options.name, "Lower-case words with dashes").required();
  arguments.option("--course DIR", options.course, "Your course's folder, new or not").required();
}

const Command command("new-lab", Audience::staff, "Start a lab of your own from one that works",
                      bind, run);

}  // namespace
}  // namespace overlab::cli::new_lab_command
