#pragma once

#include <string>
#include <vector>

#include "app/staff/authoring/draft.h"
#include "app/staff/authoring/from_program.h"
#include "app/staff/authoring/new_lab.h"
#include "run/submitted/submitted.h"

namespace overlab::authoring {

/// A course in a temporary folder, with one lab that holds an instructor's files.
class DraftCourse {
 public:
  /// Throws InputError if a file cannot be read, or holds no one program.
  DraftCourse(const LabName& name, const ExistingProgram& existing);

  void put(const fs::path& file, const std::string& bytes);
  /// Takes back a file that students were to get.
  void withdraw(const std::string& name);
  const CourseFiles& files() const { return files_; }

  /// Before there is a rubric to read.
  Lab unwritten_lab() const;
  /// By the draft's rubric as it is now.
  Lab written_lab();

  Draft draft;
  fs::path lab_dir;  ///< in a course, as are the next two
  fs::path reference;
  fs::path main;
  fs::path original;  ///< the author's main file
  std::vector<std::string> remarks;

 private:
  void take_solution();
  void take_provided();
  void take_cases();
  void take_starter();
  void take_checker();

  submitted::Found found_in(const fs::path& path) const;
  void provide(const fs::path& file, const std::string& name);
  std::string with_files_provided(const std::string& word);

  const ExistingProgram& existing_;
  fs::path home_;                     ///< the folder of the author's main file
  std::string code_;                  ///< all of the solution's
  std::vector<std::string> helpers_;  ///< its sources besides the main file
  TempDir folder_;
  CourseFiles files_;
};

}  // namespace overlab::authoring
