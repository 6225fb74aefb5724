#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "batch/intake/naming.h"
#include "course/course.h"

namespace overlab::intake {

/// What became of a file.
struct FileNote {
  std::string path;
  std::string note;
  bool may_be_work = false;  ///< it is nobody's, but the TA should see whose it might be
};

/// Adds a note, but only one for a whole folder of clutter.
void note_unread(std::vector<FileNote>& notes, const std::string& path, const std::string& why);

struct HandedFile {
  std::string path;  ///< within the submission, as the student named it
  fs::path place;    ///< where its bytes are
};

/// All that one student handed in.
struct Submission {
  System system = System::plain;
  std::string id;
  std::string name;
  std::string email;
  std::string feedback_prefix;
  bool late = false;
  std::vector<HandedFile> files;
  std::vector<FileNote> unread;
  std::string refusal;  ///< why none of it may be graded
};

struct Download {
  std::vector<Submission> submissions;  ///< by id; each member of a group has one
  std::vector<FileNote> strays;         ///< files that are nobody's
};

struct DownloadOptions {
  fs::path scratch;  ///< holds an archive's files for as long as the Download is used
  fs::path skipped;  ///< the results' folder, in case it lies among the submissions
  std::set<std::string> canvas_ids;
  /// Whether this is the id, login or name of a student. It tells their folder from a wrapper.
  std::function<bool(std::string_view)> on_roster = [](std::string_view) { return false; };
  bool one_student = false;  ///< there is then exactly one submission, even with no files
};

/// Sorts a download's files by student. A fault in one student's files refuses that submission
/// only; InputError means that the download itself cannot be read.
Download read_download(const fs::path& path, const Course& course, const DownloadOptions& options);

}  // namespace overlab::intake
