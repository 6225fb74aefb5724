#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "run/submitted/outline.h"

namespace overlab::submitted {

using Paths = std::vector<fs::path>;

/// The files of a submission, each read once and only when it is asked for. Paths are absolute and
/// normal. Nothing outside the root is read, through links or otherwise.
class Tree {
 public:
  /// `root` may be empty. Throws InputError if the solution cannot be read.
  Tree(const fs::path& solution, const fs::path& root);

  /// The one file that was given; empty for a folder or a notebook.
  const fs::path& given_file() const { return file_; }
  /// The folder in which programs and recipes are looked for.
  const fs::path& folder() const { return folder_; }
  /// Nothing above it is read.
  const fs::path& root() const { return root_; }

  /// The files below `folder()`, the shallowest first, without hidden ones or CMake's output.
  const Paths& files();
  Paths files_below(const fs::path& folder) const;
  /// Adds the files that each notebook's cells write, as if it were a folder.
  void open_notebooks();

  /// As UTF-8, and a source mended of what pasting does. Null if it is no text that may be read.
  const std::string* text(const fs::path& file);
  /// Of a file that has a text.
  const Outline& outline(const fs::path& file);
  /// From now on the file has this text.
  void replace(const fs::path& file, const std::string& bytes);

  /// As its author would name it.
  std::string shown(const fs::path& file) const;

 private:
  void open_notebook(const fs::path& notebook);
  bool may_read(const fs::path& file) const;

  fs::path root_;
  fs::path folder_;
  fs::path spelled_;  ///< what `folder_` is shown as
  fs::path file_;
  bool is_lone_file_ = false;  ///< so its folder may be anything, such as a home
  std::optional<Paths> files_;
  std::map<fs::path, std::optional<std::string>> texts_;
  std::map<fs::path, Outline> outlines_;
};

/// Whether the name ends as a source's does, in either case.
bool is_source(const fs::path& file);

/// Whether the pattern matches any stretch of the path's parts, in either case: `ex2/*.cu` and
/// `hw4` both match hw4/ex2/a.cu. `**` matches across folders.
bool matches(const std::string& pattern, const fs::path& relative);

/// Keeps those whose folders are the fewest steps from `folder`.
void keep_nearest(Paths& files, const fs::path& folder);

}  // namespace overlab::submitted
