#include "run/submitted/tree.h"

#include <fnmatch.h>

#include <algorithm>
#include <deque>

#include "base/encoding.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "run/compile/notebook.h"
#include "run/compile/pasted.h"
#include "run/compile/scan.h"
#include "run/project/project.h"

namespace overlab::submitted {
namespace {

constexpr std::uintmax_t largest_text = 16 << 20;
constexpr std::size_t most_listed = 50'000;
constexpr std::size_t most_listed_beside_a_file = 2'000;

bool is_a_tools_folder(const fs::path& folder) {
  const fs::path name = folder.filename();
  return name == "CMakeFiles" || name == "__MACOSX" || name == "node_modules" ||
         (is_file(folder / "CMakeCache.txt") && !is_file(folder / "CMakeLists.txt"));
}

/// Breadth first. It takes no new folder once it has seen `most` entries.
Paths list_files(const fs::path& top, std::size_t most, bool& is_whole) {
  Paths files;
  std::deque<fs::path> folders = {top};
  for (std::size_t seen = 0; !folders.empty() && seen <= most; folders.pop_front()) {
    for (const fs::path& entry : entries_of(folders.front())) {
      ++seen;
      if (entry.filename().native().starts_with('.')) continue;
      std::error_code ignored;
      if (!fs::is_directory(fs::symlink_status(entry, ignored))) {
        files.push_back(entry);
      } else if (!is_a_tools_folder(entry)) {
        folders.push_back(entry);
      }
    }
  }
  is_whole = folders.empty();
  return files;
}

}  // namespace

Tree::Tree(const fs::path& solution, const fs::path& root)
    : root_(root.empty() ? fs::path("/") : fs::weakly_canonical(fs::absolute(root))) {
  std::error_code error;
  const fs::path real = fs::canonical(solution, error);
  if (error) throw InputError("cannot read {}: {}", solution, error.message());
  if (!sandbox::holds(root_, real)) throw InputError("{} leads out of the submission", solution);

  const bool is_notebook = !fs::is_directory(real) && compile::is_notebook(real.native());
  if (fs::is_directory(real) || is_notebook) {
    folder_ = real;
    spelled_ = solution;
  } else {
    is_lone_file_ = root.empty();
    folder_ = is_lone_file_ ? real.parent_path() : root_;
    spelled_ = fs::is_symlink(solution) ? folder_ : solution.parent_path();
    file_ = real;
    if (text(file_) == nullptr) {
      throw InputError(
          "{} is not a source file: it is not text, cannot be read, or is larger than 16 MB",
          solution);
    }
  }
  if (!root.empty()) spelled_ = folder_.lexically_relative(root_);
  if (is_notebook) {
    files_.emplace();
    open_notebook(real);
  }
}

const Paths& Tree::files() {
  if (files_) return *files_;
  bool is_whole = false;
  files_ = list_files(folder_, is_lone_file_ ? most_listed_beside_a_file : most_listed, is_whole);
  if (!is_whole && file_.empty()) {
    throw InputError("{} has more than {} files; name the program's own folder", shown(folder_),
                     most_listed);
  }
  return *files_;
}

Paths Tree::files_below(const fs::path& folder) const {
  if (files_ && sandbox::holds(folder_, folder))
    return those(*files_, [&](const fs::path& file) { return sandbox::holds(folder, file); });
  bool is_whole = false;
  return sandbox::holds(root_, folder) ? list_files(folder, most_listed_beside_a_file, is_whole)
                                       : Paths();
}

void Tree::open_notebook(const fs::path& notebook) {
  for (const compile::NotebookFile& cell :
       compile::files_in_notebook(read_file(notebook), shown(notebook))) {
    const fs::path file = (notebook / cell.path).lexically_normal();
    if (!cell.overwritten_by.empty() || !sandbox::holds(notebook, file)) continue;
    replace(file, cell.text);
    files_->push_back(file);
  }
}

void Tree::open_notebooks() {
  for (const fs::path& file : Paths(files())) {
    if (compile::is_notebook(file.native()) && may_read(file)) open_notebook(file);
  }
}

bool Tree::may_read(const fs::path& file) const {
  std::error_code error;
  const fs::path real = fs::canonical(file, error);
  return !error && sandbox::holds(root_, file) && sandbox::holds(root_, real) && is_file(real) &&
         fs::file_size(real, error) <= largest_text;
}

const std::string* Tree::text(const fs::path& file) {
  if (texts_.try_emplace(file).second && may_read(file) && !project::is_compiled(file)) {
    try {
      replace(file, read_file(file));
    } catch (const InputError&) {
      return nullptr;  // the compiler will say that it is missing
    }
  }
  const std::optional<std::string>& known = texts_.at(file);
  return known ? &*known : nullptr;
}

void Tree::replace(const fs::path& file, const std::string& bytes) {
  const std::string text = decode_text(bytes);
  const bool is_code = is_source(file) || compile::is_header_name(file.native()) || file == file_;
  texts_[file] = is_code && !project::is_recipe_name(file) ? compile::mend_pasted(text).text : text;
  outlines_.erase(file);
}

const Outline& Tree::outline(const fs::path& file) {
  const auto [entry, is_new] = outlines_.try_emplace(file);
  if (is_new && text(file) != nullptr) entry->second = outline_of(*text(file));
  return entry->second;
}

std::string Tree::shown(const fs::path& file) const {
  const fs::path name = (spelled_ / file.lexically_relative(folder_)).lexically_normal();
  return name.has_filename() ? name : name.parent_path();
}

bool is_source(const fs::path& file) {
  return project::is_source_name(to_lower(file.filename().native()));
}

bool matches(const std::string& pattern, const fs::path& relative) {
  std::string wanted = fs::path(pattern).lexically_normal();
  if (wanted.ends_with('/')) wanted.pop_back();
  if (wanted == ".") return true;
  const int flags = FNM_CASEFOLD | (contains(wanted, "**") ? 0 : FNM_PATHNAME);
  const std::string without_folders = replace_all(wanted, "**/", "");
  for (auto first = relative.begin(); first != relative.end(); ++first) {
    fs::path stretch;
    for (auto last = first; last != relative.end(); ++last) {
      stretch /= *last;
      if (stretch == wanted || ::fnmatch(wanted.c_str(), stretch.c_str(), flags) == 0 ||
          ::fnmatch(without_folders.c_str(), stretch.c_str(), flags) == 0) {
        return true;
      }
    }
  }
  return false;
}

void keep_nearest(Paths& files, const fs::path& folder) {
  const auto steps = [&](const fs::path& file) {
    const fs::path way = file.lexically_relative(folder);
    return std::distance(way.begin(), way.end());
  };
  if (files.empty()) return;
  const auto fewest = steps(std::ranges::min(files, {}, steps));
  std::erase_if(files, [&](const fs::path& file) { return steps(file) > fewest; });
}

}  // namespace overlab::submitted
