#include "run/submitted/parts.h"

#include <algorithm>

#include "base/lists.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "run/compile/scan.h"
#include "run/project/project.h"
#include "run/submitted/recipes.h"

namespace overlab::submitted {
namespace {

// Far above any assignment. What is past them is left out, and the build says that it is missing.
constexpr std::size_t most_parts = 2000;
constexpr std::size_t most_part_bytes = 64 << 20;
/// A larger provided file is data, which no build needs.
constexpr std::uintmax_t largest_provided = 4 << 20;

void add_provided(Provided& provided, const fs::path& folder, const fs::path& name) {
  const fs::path path = folder / name;
  for (const fs::path& entry : entries_of(path))
    add_provided(provided, folder, name / entry.filename());
  if (is_file(path) && fs::file_size(path) <= largest_provided) provided[name] = read_file(path);
}

/// The paths that a recipe may mean, with what comes before and after them cut off.
std::set<std::string> paths_in(const std::string& commands) {
  std::string text = commands;
  std::ranges::replace_if(
      text, [](char letter) { return contains("\t\n\"'(){}=:;,", std::string(1, letter)); }, ' ');
  std::set<std::string> paths;
  for (std::string word : split(text, ' ')) {
    if (word.starts_with("-I")) word.erase(0, 2);
    if (word.starts_with("/..")) word.erase(0, 1);  // after a variable
    if (!word.empty() && !word.starts_with('/')) paths.insert(word);
  }
  return paths;
}

}  // namespace

Provided read_provided(const Lab& lab) {
  Provided provided;
  for (const std::string& name : lab.rubric.program->provided)
    add_provided(provided, lab.dir, name);
  return provided;
}

Parts::Parts(Tree& tree, const Provided& provided, fs::path home)
    : tree_(tree), provided_(provided), home_(std::move(home)), top_(home_) {}

bool Parts::exists(const fs::path& file) {
  for (const auto& [name, bytes] : provided_) {
    const bool is_it =
        file == home_ / name || (name.filename() == file.filename() && tree_.text(file) != nullptr);
    if (is_it && provided_files_.insert(file).second) tree_.replace(file, bytes);
  }
  return tree_.text(file) != nullptr;
}

void Parts::reach(const fs::path& folder, const fs::path& way) {
  fs::path at = folder;
  for (const fs::path& step : way) {
    at = step == ".." ? at.parent_path() : step == "." ? at : at / step;
    while (!sandbox::holds(top_, at) && top_ != tree_.root()) top_ = top_.parent_path();
  }
}

void Parts::add(const fs::path& file) {
  if (files_.contains(file) || files_.size() >= most_parts || bytes_ > most_part_bytes) return;
  if (!exists(file)) return;
  files_.insert(file);
  bytes_ += tree_.text(file)->size();
  reach(file.parent_path(), ".");
  if (project::is_recipe_name(file)) return add_named_by(file);
  for (const compile::Include& include : compile::includes_of(*tree_.text(file)))
    follow(file.parent_path(), include.name, include.quoted);
}

void Parts::add_source(const fs::path& file) {
  if (std::ranges::count(sources_, file) == 0) sources_.push_back(file);
  add(file);
}

void Parts::follow(const fs::path& from, const std::string& name, bool quoted) {
  const fs::path spelled = replace_all(name, "\\", "/");
  const fs::path beside = (from / spelled).lexically_normal();
  if (spelled.is_absolute() || (!quoted && !compile::is_header_name(name))) return;
  if (quoted && spelled == name && exists(beside)) {
    reach(from, spelled.parent_path());
    return add(beside);
  }

  // It was on its author's include path, or their file system ignores case.
  const std::string wanted = to_lower(spelled.filename().native());
  const auto is_namesake = [&](const fs::path& file) {
    return to_lower(file.filename().native()) == wanted && exists(file);
  };
  Paths found;
  for (const auto& [path, bytes] : provided_) found.push_back(home_ / path);
  found = those(found, is_namesake);
  if (found.empty()) found = those(tree_.files(), is_namesake);
  prefer(found, [&](const fs::path& file) { return file.native().ends_with('/' + name); });
  keep_nearest(found, from);
  if (found.empty()) return;
  if (std::ranges::count(fs::path(name), "..") == 0) {
    strays_.emplace(fs::path(name).lexically_normal(), found[0]);
  } else if (sandbox::holds(tree_.root(), beside) && !exists(beside)) {
    reach(from, spelled.parent_path());
    strays_.emplace(beside, found[0]);
  }
  add(found[0]);
}

Paths Parts::definers_of(const std::string& name) {
  const auto defines_it = [&](const fs::path& file) {
    if (!is_source(file) || files_.contains(file) || !exists(file)) return false;
    if (!contains(*tree_.text(file), name)) return false;
    const Outline& outline = tree_.outline(file);
    const bool is_a_program = outline.has_main && !outline.main_is_conditional;
    return outline.defined.contains(name) && is_a_program == (name == "main");
  };
  Paths found;
  for (const auto& [path, bytes] : provided_) found.push_back(home_ / path);
  found = those(found, defines_it);
  if (found.empty() && name != "main") found = those(tree_.files(), defines_it);
  keep_nearest(found, home_);
  return found;
}

void Parts::add_companions() {
  std::set<std::string> looked_for;
  for (std::size_t known = 0; known != sources_.size();) {
    known = sources_.size();
    std::set<std::string> missing = {"main"};
    for (const fs::path& file : files_) missing.merge(std::set(tree_.outline(file).declared));
    for (const fs::path& file : files_) {
      const Outline& outline = tree_.outline(file);
      for (const std::string& name : outline.defined) missing.erase(name);
      if (outline.has_main) missing.erase("main");
    }
    Paths more;
    for (const std::string& name : missing) {
      if (!looked_for.insert(name).second) continue;
      // Of several that differ all are taken: they are overloads, or else the linker names them.
      std::set<std::string> texts;
      for (const fs::path& file : definers_of(name)) {
        if (texts.insert(*tree_.text(file)).second) more.push_back(file);
      }
    }
    for (const fs::path& file : more) {
      if (!files_.contains(file)) add_source(file);
    }
  }
}

void Parts::add_recipe(const fs::path& recipe) {
  for (const auto& [name, bytes] : provided_) {
    if (project::is_code_name(name)) add(home_ / name);
  }
  add(recipe);
  for (const fs::path& file : tree_.files_below(recipe.parent_path())) {
    if (is_source(file) || project::is_code_name(file)) add(file);
  }
}

void Parts::add_named_by(const fs::path& recipe) {
  const fs::path folder = recipe.parent_path();
  for (const std::string& word : paths_in(commands_in(*tree_.text(recipe)))) {
    fs::path path = (folder / word).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    if (!sandbox::holds(tree_.root(), path)) continue;
    // Whatever else it names may be what an earlier build left, and would pass for up to date.
    const std::string extension = path.extension();
    const bool is_input = project::is_code_name(path) || extension == ".in" ||
                          extension == ".inc" || extension == ".sh" || extension == ".py";
    std::error_code ignored;
    if (is_input && exists(path)) {
      reach(folder, fs::path(word).parent_path());
      add(path);
    } else if (word.starts_with("..") && fs::is_directory(path, ignored)) {
      reach(folder, word);
      if (sandbox::holds(path, folder)) continue;  // its includes are followed one by one
      for (const fs::path& file : tree_.files_below(path)) {
        if (project::is_code_name(file)) add(file);
      }
    }
  }
}

}  // namespace overlab::submitted
