#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/course_options.h"
#include "app/student/workspace/programs.h"
#include "app/student/workspace/target.h"
#include "base/text.h"
#include "report/style.h"
#include "run/check/gpus.h"
#include "run/compile/compile.h"
#include "run/submitted/submitted.h"

namespace overlab::cli::build_command {
namespace {

struct Options {
  workspace::TargetRequest request;
  std::string program;
};

/// With no working GPU here, the program is for another machine's, and nvcc's default suits any.
int architecture_at_hand() {
  try {
    return check::gpu_present() ? check::remembered_gpus(layout::cache_dir()).front().architecture
                                : 0;
  } catch (const MachineError&) {
    return 0;
  }
}

void check_destination(const fs::path& program) {
  if (program.empty() || fs::is_directory(program)) throw InputError("-o needs the name of a file");
  if (fs::is_regular_file(program) && !fs::is_empty(program) &&
      !read_file(program).starts_with("\177ELF")) {
    throw InputError("{} is there already and is not a program; give -o another name", program);
  }
}

std::optional<Failure> build_whole_program(const workspace::Target& target,
                                           const fs::path& program) {
  const submitted::Program made = submitted::build(target.lab, {.solution = target.solution,
                                                                .program_line = target.program_line,
                                                                .gpu = architecture_at_hand(),
                                                                .stands_alone = true});
  if (made.failure) return made.failure;
  write_file(program, read_file(made.build->program));
  if (fs::is_regular_file(program))
    fs::permissions(program, fs::status(made.build->program).permissions());
  return std::nullopt;
}

Exit run(const Options& options) {
  const workspace::Target target = workspace::locate(options.request);
  const fs::path program = options.program;
  check_destination(program);
  const Lab& lab = target.lab;
  const std::optional<Failure> failure =
      lab.rubric.program
          ? build_whole_program(target, program)
          : compile::compile_program(compile::require_toolkit(),
                                     compile::read_sources(target.solution, lab.dir), lab.driver,
                                     lab.dir, program, {.architecture = architecture_at_hand()});
  if (failure) {
    const std::string& said = failure->detail.empty() ? failure->help : failure->detail;
    fmt::print(stderr, "{}\n", report::printable(said, report::detect_style(STDERR_FILENO)));
    if (failure->kind == Failure::Kind::machine) throw MachineError(failure->message);
    fmt::print(stderr, "overlab: {} did not build: {}\n", target.solution, failure->message);
    return Exit::short_of_full_marks;
  }
  const std::string name = shell_word(program.has_parent_path() ? program : "." / program);
  std::string arguments;
  if (lab.rubric.program) {
    const ProgramCase& one = lab.rubric.program->speed_case();
    const auto wanted = workspace::program_of(target).arguments;
    for (const std::string& word :
         wanted ? lab.rubric.program->arguments_for(one, *wanted) : one.arguments)
      arguments += ' ' + shell_word(word);
  }
  fmt::print(
      "Built {0}. It needs a GPU{1}.\n\n"
      "  nsys profile --trace=cuda,nvtx {0}{2}\n  compute-sanitizer {0}{2}\n  cuda-gdb {3}{0}{2}\n",
      name, lab.rubric.program ? "" : ", and marks setup, run and teardown with NVTX", arguments,
      arguments.empty() ? "" : "--args ");
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("path PATH", options.request.path, "The solution, or its folder");
  arguments.option("--lab LAB", options.request.lab, "Its lab, by name or number");
  arguments.option("-o,--output PROGRAM", options.program, "The program to write").required();
  arguments.option("--program LINE", options.request.program_line,
                   "A whole program's files, as for check");
  bind_course(arguments, options.request.course);
}

const Command command("build", Audience::students,
                      "Make a solution a program, for a profiler or a debugger", bind, run);

}  // namespace
}  // namespace overlab::cli::build_command
