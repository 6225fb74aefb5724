#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/student/workspace/target.h"

namespace overlab::workspace {

/// Whether there is an answer or a write-up beside the solution.
bool has_written_work(const Lab& lab, const fs::path& solution);

/// The one file that a student hands in: a zip with a folder per lab, and overlab-pack.json.
/// It holds no score. Grading makes its own.
class Pack {
 public:
  explicit Pack(std::string assignment) : assignment_(std::move(assignment)) {}

  /// Adds the solution, its headers, its answers and its write-up. Returns what the student may
  /// have forgotten, as sentences.
  std::vector<std::string> add(const Target& target);

  /// By their names in the zip.
  std::map<std::string, std::string> files() const;

 private:
  /// Both return the folder of the zip that has the main file.
  fs::path add_solution(const Target& target, std::vector<std::string>& reminders);
  fs::path add_program(const Target& target);

  std::string assignment_;
  std::vector<std::pair<std::string, std::string>> solutions_;  ///< a lab, and its file in the zip
  std::map<std::string, std::string> files_;
};

}  // namespace overlab::workspace
