#include "run/project/copy.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "run/compile/stage.h"
#include "run/project/build_errors.h"
#include "run/project/builder.h"
#include "run/project/other_toolkit.h"

namespace overlab::project {
namespace {

fs::path shelf_of_copy(const Project& project, const Copy& copy, const compile::Toolkit& toolkit,
                       int gpu) {
  Digest key;
  compile::add_compiler(key, toolkit, {.isolation = copy.isolation});
  key.add(std::to_string(gpu)).add(project.target).add(join(project.nvcc_flags, "\n"));
  key.add(join(project.files, "\n", [](const fs::path& file) { return file.string(); }));
  key.add(join(copy.skipped, "\n")).add(copy.for_a_debugger ? "-g" : "");
  for (const auto& [flag, folder] : copy.include_folders) key.add(flag + folder);
  for (const auto& [name, text] : copy.files) key.add(name).add(text);
  return fs::absolute(copy.cache) / "copies" / key.str();
}

std::string with_ends(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += word + '\0';
  return text;
}

Words without_ends(const std::string& text) {
  Words words = split(text, '\0');
  std::erase(words, "");
  return words;
}

/// In the attempt, `opened` is then the paths in the copy.
void forget_other_files(Attempt& attempt, const Copy& copy) {
  std::set<fs::path> read;
  for (const fs::path& file : attempt.opened) {
    if (const std::string path = path_in_copy(file); copy.files.contains(path)) read.insert(path);
  }
  attempt.opened.assign(read.begin(), read.end());
}

void save_attempt(const Attempt& attempt, const BuildFolder& folder) {
  write_file(folder.path() / "status", std::to_string(attempt.outcome.code));
  write_file(folder.path() / "output", attempt.outcome.output);
  write_file(folder.path() / "programs", with_ends(attempt.programs));
  write_file(folder.path() / "read", with_ends({attempt.opened.begin(), attempt.opened.end()}));
  folder.keep({});
}

std::optional<Attempt> saved_attempt(const fs::path& folder) {
  const std::optional<int> status = to_number<int>(read_if_there(folder / "status"));
  if (!status) return std::nullopt;
  const Words read = without_ends(read_if_there(folder / "read"));
  Attempt attempt{.outcome = {.code = *status, .output = read_if_there(folder / "output")},
                  .programs = without_ends(read_if_there(folder / "programs")),
                  .opened = {read.begin(), read.end()}};
  const bool is_whole = std::ranges::all_of(attempt.programs, [&](const fs::path& program) {
    return is_program(folder / "bin" / program.filename());
  });
  return is_whole ? std::optional(attempt) : std::nullopt;
}

/// A message names a file by its whole path, or from a folder that is most often the recipe's.
std::string file_named(std::string_view name, const Project& project, const Copy& copy) {
  if (name.starts_with('/')) return path_in_copy(name);
  const fs::path start =
      project.kind == Project::Kind::files ? fs::path() : project.files[0].parent_path();
  const std::string path = (start / name).lexically_normal();
  if (copy.files.contains(path)) return path;
  const std::string end = '/' + fs::path(name).lexically_normal().string();
  const auto found =
      std::ranges::find_if(copy.files, [&](const auto& file) { return file.first.ends_with(end); });
  return found == copy.files.end() ? "" : found->first;
}

std::optional<Failure> failure_of_copy(const Attempt& attempt, const Project& project) {
  using sandbox::Ending;
  const sandbox::Outcome& outcome = attempt.outcome;
  // Time that the compiler spent waiting for a busy machine is not the program's doing.
  const bool starved = outcome.ending == Ending::time_limit && outcome.cpu_seconds < 60;
  if (outcome.ending >= Ending::time_limit && !starved) {
    return Failure{
        .kind = Failure::Kind::compile,
        .message = "the build " + outcome.describe(),
        .help = "look for a huge array, or an include, macro or template that never ends"};
  }
  if (outcome.ending == Ending::exited && !attempt.programs.empty()) return std::nullopt;
  try {
    return failure_of(attempt, project)
        .value_or(Failure{.kind = Failure::Kind::compile, .message = "the build makes no program"});
  } catch (const InputError& error) {
    return Failure{.kind = Failure::Kind::compile, .message = error.what()};
  }
}

/// With this machine's toolkit where a recipe names one that is missing; nothing if none does.
std::optional<Copy> with_own_toolkit(Copy copy, const Attempt& attempt, const fs::path& toolkit) {
  const std::string missing = missing_toolkit_in(attempt.outcome.output);
  bool changed = false;
  for (auto& [name, text] : copy.files) {
    if (missing.empty() || !is_recipe_name(name)) continue;
    const std::string before = std::exchange(text, with_toolkit(text, missing, toolkit));
    changed |= text != before;
  }
  return changed ? std::optional(copy) : std::nullopt;
}

BuiltCopy build_with(const Project& project, const Copy& copy, const compile::Toolkit& toolkit,
                     int gpu, bool may_mend) {
  const fs::path shelf = shelf_of_copy(project, copy, toolkit, gpu);
  std::optional<BuildFolder> folder = BuildFolder::find(shelf);
  std::optional<Attempt> attempt = folder ? saved_attempt(folder->path()) : std::nullopt;
  const bool is_new = !attempt;
  if (is_new) {
    folder = BuildFolder::make(shelf);
    // The unprivileged user may pass through to its own build, but cannot list the others.
    std::error_code not_ours;
    fs::permissions(shelf.parent_path(), fs::perms::others_read, fs::perm_options::remove,
                    not_ours);
    fs::permissions(folder->path(), fs::status(shelf).permissions());
    attempt = attempt_build(project, copy, toolkit, gpu, folder->path());
    forget_other_files(*attempt, copy);
  }
  attempt->name_of = [&](std::string_view name) {
    return copy.shown_name(file_named(name, project, copy));
  };

  BuiltCopy made{.build = {.folder = std::move(*folder)},
                 .programs = attempt->programs,
                 .read = {attempt->opened.begin(), attempt->opened.end()}};
  Build& build = made.build;
  build.failure = failure_of_copy(*attempt, project);
  const bool may_differ = attempt->outcome.ending != sandbox::Ending::exited ||
                          (build.failure && build.failure->kind == Failure::Kind::machine);
  if (is_new && !may_differ) save_attempt(*attempt, build.folder);

  if (build.failure && may_mend) {
    if (const std::optional<Copy> mended = with_own_toolkit(copy, *attempt, toolkit.root))
      return build_with(project, *mended, toolkit, gpu, false);
  }
  if (!build.failure && made.programs.size() == 1)
    build.program = build.folder.path() / "bin" / fs::path(made.programs[0]).filename();
  if (!build.failure && contains(attempt->outcome.output, "warning"))
    build.warnings = output_of(*attempt);
  return made;
}

}  // namespace

BuiltCopy build_copy(const Project& project, const Copy& copy, int gpu) {
  return build_with(project, copy, compile::require_toolkit(), gpu, true);
}

std::string path_in_copy(const fs::path& compiled) {
  const std::string path = compiled.lexically_normal();
  const std::string mark = "/work/" + std::string(copy_folder) + '/';
  const std::size_t at = path.find(mark);
  return at == path.npos ? "" : path.substr(at + mark.size());
}

}  // namespace overlab::project
