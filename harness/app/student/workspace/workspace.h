#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/course/assignment.h"
#include "judge/course/course.h"

namespace overlab::workspace {

/// A student's folder: one NN-name/ per lab, and overlab's notes in .overlab/.
struct Workspace {
  fs::path root;           ///< absolute
  fs::path course;         ///< empty for the stock course, which moves with the program
  std::string assignment;  ///< the one that it was made for, if any

  fs::path notes() const { return root / ".overlab"; }
  /// The course's labs that have a folder here.
  std::vector<LabName> labs(const Course& from) const;
  /// Relative to the current folder.
  fs::path solution(const LabName& lab) const;
  fs::path folder(const LabName& lab) const;
};

/// The workspace that `path` is, or lies in.
std::optional<Workspace> find_workspace(const fs::path& path);

/// The course that `option` names, else the workspace's, else the author's own that the current
/// folder lies in, else the stock one.
Course open_course(const std::string& option, const std::optional<Workspace>& workspace);

/// The labs of an assignment, or else of the whole course. Throws InputError if there are none.
std::vector<Lab> labs_of(const Course& course, const std::optional<Assignment>& assignment);

/// A lab's files that students get, relative to its folder.
std::vector<fs::path> student_files(const Lab& lab);

struct Made {
  Workspace workspace;
  int written = 0;
  int kept = 0;  ///< files that were there already
};

/// Makes a workspace, or adds what one lacks. It never changes a file of the student's.
Made init(const fs::path& dir, const Course& course, const std::optional<Assignment>& assignment);

/// Puts back the starter, the lab's headers and any of its files that is missing. Returns the
/// backups of what was replaced.
std::vector<fs::path> reset(const Workspace& workspace, const Lab& lab);

}  // namespace overlab::workspace
