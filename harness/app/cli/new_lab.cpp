#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/course_options.h"
#include "app/staff/authoring/authoring.h"
#include "app/staff/authoring/from_program.h"
#include "base/text.h"
#include "report/style.h"

namespace overlab::cli::new_lab_command {
namespace {

struct Options {
  std::string name, course;
  std::string from, nvcc, input, starter, checker;
  std::vector<std::string> provided, arguments;
};

authoring::NewLab make_lab(const Options& options) {
  if (options.from.empty()) {
    if (!options.arguments.empty() || !options.provided.empty() ||
        !(options.nvcc + options.input + options.starter + options.checker).empty())
      throw InputError(
          "arguments, --nvcc, --input, --starter, --provide and --checker go with --from");
    return {authoring::scaffold_lab(options.course, options.name)};
  }
  authoring::ExistingProgram program{options.from,
                                     {{}},
                                     options.nvcc,
                                     options.input,
                                     options.starter,
                                     options.checker,
                                     {options.provided.begin(), options.provided.end()}};
  for (const std::string& word : options.arguments) {
    if (word == "--") {
      program.cases.emplace_back();
    } else {
      program.cases.back().push_back(word);
    }
  }
  fmt::print(stderr, "Running it several times on the simulator; a large program takes minutes.\n");
  return authoring::lab_from_program(options.course, options.name, program);
}

Exit run(const Options& options) {
  if (options.course.empty()) throw InputError("--course needs the name of a folder");
  const authoring::NewLab lab = make_lab(options);
  for (const fs::path& file : lab.files) fmt::print("  {}\n", file.lexically_normal());
  const report::Style style = report::detect_style(STDOUT_FILENO);
  for (const std::string& remark : lab.remarks)
    fmt::print("\n{}\n", report::wrap(remark, 0, 0, style));
  fmt::print(
      "\nIt passes as it stands. {}, and after each change run\n  overlab verify {} --course {}\n",
      options.from.empty() ? "Change it a step at a time" : "Write the task in its README.md",
      options.name, shell_word(options.course));
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("name NAME", options.name, "Lower-case words with dashes").required();
  arguments.option("--course DIR", options.course, "Your course's folder, new or not").required();
  arguments.option(
      "--from PATH", options.from,
      "Your own whole program, a file or a folder; each case's arguments go after a --");
  arguments.trailing(options.arguments);
  arguments.option("--nvcc FLAGS", options.nvcc, "With --from: more flags for nvcc");
  arguments.option("--input FILE", options.input, "With --from: its standard input");
  arguments.option("--starter FILE", options.starter, "With --from: what students start from");
  arguments.option("--provide PATH", options.provided,
                   "With --from: a file or a folder that every solution gets; may be repeated");
  arguments.option(
      "--checker FILE", options.checker,
      "With --from: judges the bytes that go up and come down, in place of the output");
}

const Command command("new-lab", Audience::staff, "Start a lab of your own from one that works",
                      bind, run);

}  // namespace
}  // namespace overlab::cli::new_lab_command
