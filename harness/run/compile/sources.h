#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "model/trace/trace.h"

namespace overlab::compile {

struct SourceFile {
  std::string staged;  ///< its place relative to the main file, which is "solution.cu"
  std::string shown;   ///< what messages and findings call it
  fs::path path;       ///< where it was read
  std::string text;    ///< UTF-8, with LF line ends
  std::string mended;  ///< what pasting had left in the file, and is not in `text`; or empty
};

/// A solution and the student's own headers, read once, so that what is compiled, what is shown
/// and what is kept are the same text even if the student saves meanwhile.
struct Sources {
  std::vector<SourceFile> files;     ///< the solution first
  std::vector<SourceFile> supplied;  ///< the lab's headers, which replace the student's copies

  const SourceFile& main() const { return files.front(); }

  /// Of the texts, and not of where they lie.
  std::string digest() const;

  /// The folder, below a staging folder, in which the main file is compiled. It is deep enough
  /// for every `../` in an include.
  fs::path staged_dir() const;

  /// The student's file that a path in the compiled object's line info stands for, or null: the
  /// lab's headers and the system's are not the student's.
  const SourceFile* find(std::string_view compiled_path) const;

  /// Gives a resolved site the student's own file names, and drops the frames in other files.
  void rename(Site& site) const;
};

/// Reads `solution` and what it includes. With no `root`, names are shown as `solution` is spelled.
/// With one, they are shown relative to it and nothing outside it is read, through links or
/// otherwise. A notebook stands for the files that its cells write. `lab_dir` is empty where
/// there is no lab. Throws InputError if the solution cannot be read.
Sources read_sources(const fs::path& solution, const fs::path& lab_dir, const fs::path& root = {});

/// Adds the headers that overlab ships for drivers to what is supplied.
void supply_lab_api(Sources& sources);

}  // namespace overlab::compile
