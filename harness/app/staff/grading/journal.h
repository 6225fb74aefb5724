#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "judge/course/course.h"
#include "run/check/check.h"

namespace overlab::grading {

/// What the results' folder holds at its top.
namespace file {
inline constexpr const char* grades = "grades.csv";
inline constexpr const char* upload = "upload.csv";
inline constexpr const char* feedback = "feedback.zip";
inline constexpr const char* page = "class.html";
inline constexpr const char* overrides = "overrides.csv";
inline constexpr const char* files = "files.csv";
inline constexpr const char* to_compare = "to-compare";
inline constexpr const char* written = "written.json";
}  // namespace file

/// In place of a student, for the run of a lab's starter that a report compares with.
inline constexpr const char* starter_owner = ".starter";

/// What all the results in a folder have in common.
struct BatchState {
  std::string backend;
  /// Names a --rerun that has not finished, so that the same command resumes it.
  std::string rerun;
};

/// One student's current result for one lab, before the TA's decisions.
struct Record {
  std::string run;      ///< the folder beside it with the source and the trace
  std::string sources;  ///< digests of what was judged
  std::string answers;
  std::string backend;  ///< the batch's; a lab for two GPUs may have been simulated all the same
  std::string rerun;
  Result result;
};

/// The results' folder:
///
///   results/STUDENT/LAB/result.json    the Record; replaced whole, and written last
///   results/STUDENT/LAB/run-SEED/      one run's source, trace and first result; never changed
///   rubrics/LAB-VERSION.yaml           each rubric that scored something
///
/// No file is shared between students, so any number of threads and machines may write at once,
/// and a crash leaves each result either as it was or finished. Writing throws MachineError.
class Journal {
 public:
  explicit Journal(fs::path dir) : dir_(std::move(dir)) {}

  /// Makes the folder, and waits until no other `grade` has it.
  Descriptor lock() const;

  BatchState state() const;
  void save_state(const BatchState& state) const;

  /// Nothing if there is none, or it is damaged.
  std::optional<Record> load(const std::string& student, const std::string& lab) const;
  void save(const std::string& student, Record record) const;

  /// Keeps what stands behind a result, and returns the run's name. `sources` are by their names.
  std::string save_run(const std::string& student,
                       const std::map<std::string, std::string>& sources,
                       const check::Checked& checked) const;
  /// Gives a student a copy of another's run. False if that fails.
  bool copy_run(const std::string& from, const std::string& to, const Record& record) const;
  /// Nothing if it is damaged.
  std::optional<Trace> load_trace(const std::string& student, const Record& record) const;
  /// The folder with the run's copy of the solution and its headers.
  fs::path sources_of(const std::string& student, const Record& record) const;
  void save_rubric(const Course& course, const Lab& lab) const;

  /// The folder names of those who have a result.
  std::vector<std::string> students() const;

  const fs::path& dir() const { return dir_; }
  /// Relative to `dir`.
  static fs::path place_of(const std::string& student, const std::string& lab);

 private:
  std::string backend_of_a_result() const;

  fs::path dir_;
};

}  // namespace overlab::grading
