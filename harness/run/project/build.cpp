#include "run/project/build.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "run/compile/stage.h"
#include "run/project/build_errors.h"
#include "run/project/builder.h"
#include "run/project/closed_libraries.h"
#include "run/project/newer_runtime.h"

namespace overlab::project {
namespace {

/// What compilers, make and CMake take from the environment without being told to.
constexpr const char* build_variables[] = {"PATH",
                                           "CC",
                                           "CXX",
                                           "CFLAGS",
                                           "CXXFLAGS",
                                           "CPPFLAGS",
                                           "LDFLAGS",
                                           "LDLIBS",
                                           "CUDACXX",
                                           "CPATH",
                                           "CPLUS_INCLUDE_PATH",
                                           "C_INCLUDE_PATH",
                                           "CUDAFLAGS",
                                           "CUDAARCHS",
                                           "CUDAHOSTCXX",
                                           "LIBRARY_PATH",
                                           "CMAKE_BUILD_TYPE",
                                           "CMAKE_PREFIX_PATH"};

/// Named by all that decides the build, except for what the files hold.
fs::path shelf_for(const Project& project, const compile::Toolkit& toolkit, int gpu) {
  Digest key;
  compile::add_compiler(key, toolkit, {});
  key.add(fs::current_path().native()).add(std::to_string(gpu)).add(project.target);
  for (const fs::path& file : project.files)
    key.add(file.native()).add(fs::canonical(file).native());
  for (const std::string& flag : project.nvcc_flags) key.add(flag);
  for (const char* name : build_variables) key.add(environment_value(name));

  const std::string recipe =
      project.kind == Project::Kind::files ? "" : read_file(project.files[0]);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    if (contains(recipe, name) && name != "_") key.add(*entry);
  }
  return layout::cache_dir() / "programs" / key.str();
}

/// The user's and the system's files among those that were opened.
std::vector<fs::path> inputs_of(const Attempt& attempt, const fs::path& place) {
  const std::string own = place.string() + '/';
  std::set<std::string> inputs;
  for (const std::string& name :
       std::set<std::string>(attempt.opened.begin(), attempt.opened.end())) {
    std::error_code ignored;
    const std::string path =
        name.starts_with(own) ? fs::weakly_canonical(name, ignored).string() : name;
    const auto is_below = [&](std::string_view folder) { return path.starts_with(folder); };
    if (!is_below(own) && !is_below("/proc/") && !is_below("/sys/") && !is_below("/dev/")) {
      inputs.insert(path);
    }
  }
  return {inputs.begin(), inputs.end()};
}

/// The file name of the one program that is meant.
fs::path choose_program(const Project& project, const Words& programs) {
  if (programs.size() == 1) return fs::path(programs[0]).filename();
  const std::string recipe = project.files[0].string();
  if (project.kind == Project::Kind::files) {
    throw InputError("with these flags nvcc makes no program; leave -c and its like out of --nvcc");
  }
  if (programs.empty()) {
    throw InputError(
        fmt::format("{} builds no program{}; name the program's target with --target NAME, or its "
                    "source files",
                    recipe, project.target.empty() ? " by default" : " for " + project.target));
  }
  const auto named = std::ranges::count(programs, fs::path(project.target).filename(),
                                        [](const fs::path& one) { return one.filename(); });
  if (named == 1) return fs::path(project.target).filename();
  throw InputError(fmt::format("{} builds {} programs: {}; choose one, as with --target {}", recipe,
                               programs.size(), join(programs, ", "), programs[0]));
}

Build compile_anew(const Project& project, const compile::Toolkit& toolkit, int gpu,
                   const fs::path& shelf) {
  Build made{.folder = BuildFolder::make(shelf)};
  const fs::path& place = made.folder.path();
  const Attempt attempt = attempt_build(project, toolkit, gpu, place);
  made.failure = failure_of(attempt, project);
  if (made.failure) return made;

  made.program = place / "bin" / choose_program(project, attempt.programs);
  const std::string output = output_of(attempt);
  if (contains(output, "warning") || !attempt.outcome.succeeded()) made.warnings = output;
  write_file(place / "program", made.program.filename().native());
  write_file(place / "warnings", made.warnings);
  made.folder.keep(inputs_of(attempt, place));
  return made;
}

std::optional<Build> cached_build(const fs::path& shelf) {
  std::optional<BuildFolder> folder = BuildFolder::find(shelf);
  if (!folder || !fs::exists(folder->path() / "program") ||
      !fs::exists(folder->path() / "warnings")) {
    return std::nullopt;
  }
  const fs::path program = folder->path() / "bin" / read_file(folder->path() / "program");
  if (!is_program(program)) return std::nullopt;
  const std::string warnings = read_file(folder->path() / "warnings");
  return Build{.folder = std::move(*folder), .program = program, .warnings = warnings};
}

/// The loader would end the program at that call, which would look like a fault of its own.
void refuse_newer_runtime(Build& made) {
  if (made.failure) return;
  const std::string function =
      function_too_new_in(made.program.parent_path(), compile::require_toolkit());
  if (function.empty()) return;
  made.program.clear();
  made.failure = {
      .kind = Failure::Kind::unsupported,
      .message = fmt::format("the program uses {}, which is newer than this overlab's simulator",
                             function),
      .help = "run it on a machine with a GPU"};
}

}  // namespace

void refuse_closed_library(Build& made) {
  const ClosedLibrary* library = nullptr;
  std::string function;
  if (!made.failure) {
    std::tie(library, function) = closed_library_used_in(made.program.parent_path());
  } else if (made.failure->kind == Failure::Kind::compile) {
    library = closed_library_missed_by(made.failure->message);
  }
  if (library == nullptr) return refuse_newer_runtime(made);
  made.program.clear();
  made.failure = {
      .kind = Failure::Kind::unsupported,
      .message = fmt::format("the program uses {}{}, which the simulator cannot run", library->name,
                             function.empty() ? "" : " (" + function + ")"),
      .help = "run it on a machine with a GPU"};
}

Build build(const Project& project, const BuildOptions& options) {
  const compile::Toolkit toolkit = compile::require_toolkit();
  const fs::path shelf = shelf_for(project, toolkit, options.gpu);
  std::optional<Build> made = cached_build(shelf);
  if (!made) {
    if (options.on_compile) options.on_compile();
    made = compile_anew(project, toolkit, options.gpu, shelf);
  }
  if (options.gpu == 0) refuse_closed_library(*made);
  return std::move(*made);
}

}  // namespace overlab::project
