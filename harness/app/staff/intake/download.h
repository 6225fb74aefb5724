#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "app/staff/intake/naming.h"
#include "judge/course/course.h"

namespace overlab::intake {

/// What became of a file.
struct FileNote {
  std::string path;
  std::string note;
  bool may_be_work = false;  ///< it is not graded, but the TA should see whether it ought to be
};

/// Adds a note, but only one for a whole folder of clutter.
void note_unread(std::vector<FileNote>& notes, const std::string& path, const std::string& why);

/// One file as it was uploaded to Canvas. The other systems say nothing of the order of files.
struct Uploaded {
  std::uint64_t file_id = 0;
  std::string name;
  bool late = false;
  std::string sender;  ///< set where submissions are joined: one's files never replace another's

  /// Whether it was handed in again in place of `other`: under the same name, which Canvas then
  /// numbers, or in a late attempt.
  bool replaces(const Uploaded& other) const;
};

struct HandedFile {
  std::string path;  ///< within the submission, as the student named it
  fs::path place;    ///< where its bytes are
  Uploaded upload;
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
  std::string number;   ///< Moodle's, if the id has more to set it apart from another's
  std::string section;  ///< the folder that it lies in
  /// The student's file that `feedback_prefix` is from. Canvas shows feedback under its name.
  std::string feedback_shown_as;

  /// What the course system calls them.
  const std::string& own_id() const { return number.empty() ? id : number; }
};

struct Download {
  std::vector<Submission> submissions;  ///< by id
  std::vector<FileNote> strays;         ///< files that are nobody's
};

struct DownloadOptions {
  fs::path scratch;      ///< holds an archive's files for as long as the Download is used
  fs::path skipped;      ///< the results' folder, in case it lies among the submissions
  std::string encoding;  ///< of file names that are not UTF-8
  std::set<std::string> canvas_ids;
  /// Whether this is the id, login or name of a student. It tells their folder from a wrapper.
  std::function<bool(std::string_view)> on_roster = [](std::string_view) { return false; };
  /// The roster's ids of those with this name.
  std::function<std::set<std::string>(std::string_view)> ids_named = [](std::string_view) {
    return std::set<std::string>();
  };
  bool one_student = false;  ///< there is then exactly one submission, even with no files
};

/// Sorts a download's files by student. A fault in one student's files refuses that submission
/// only; InputError means that the download itself cannot be read.
Download read_download(const fs::path& path, const Course& course, const DownloadOptions& options);

/// Refuses Gradescope's submission_metadata.yml, before it is unpacked, if it is too large.
void check_metadata_size(std::uint64_t size);

/// Gives each submitter in that file their newest submission folder. Throws InputError.
void apply_gradescope_metadata(const fs::path& metadata, Download& download);

/// Blackboard's file names run the assignment and the user together; its receipts tell them apart.
/// Sets the user and the name from "Name: Ada Example (aexample)". False if there is no such line.
bool apply_receipt(std::string_view receipt, Submission& submission);

/// What a Blackboard download's names start with.
struct BlackboardHeads {
  std::vector<std::string> all;  ///< "Assignment_user"
  std::set<std::string> titles;  ///< "Assignment_", where a receipt shows it
};

/// The user in "Assignment_user" where there is no receipt. Either part may hold underscores.
std::string blackboard_user(const std::string& head, const BlackboardHeads& heads,
                            const DownloadOptions& options);

}  // namespace overlab::intake
