#pragma once

#include <functional>
#include <string>

#include "judge/course/course.h"
#include "judge/course/written_work.h"
#include "judge/score/result.h"

// What a student's command is about, and the loop around `check`.
namespace overlab::workspace {

/// As typed; any of them may be empty.
struct TargetRequest {
  std::string path;
  std::string lab;
  std::string course;
  std::string program_line;
};

struct Target {
  Course course;
  Lab lab;
  /// It exists, and is spelled as the student would, so messages can show it. A whole program's
  /// may be a folder.
  fs::path solution;
  fs::path workspace;  ///< the workspace in which it is the lab's solution, or empty
  std::string state;   ///< a fingerprint of the student's files when it was located
  fs::path papers;     ///< the folder with the answers and the write-up
  std::string program_line;

  std::optional<Answers> answers() const { return answers_for(lab, papers / "solution.cu"); }
};

/// Settles the course, the lab and the file. Throws InputError, saying what to type.
Target locate(const TargetRequest& request);

/// For a command that is about a lab and needs no solution: `request.lab`, else the lab that
/// `locate` finds, else the one that was checked last. `solution` may be empty.
Target locate_lab(const TargetRequest& request);

/// Keeps the result for `list` and `hint`. It never throws: a read-only folder still gets a check.
void remember(const Target& target, const Result& result);

/// A sentence, without its full stop, for each place where the student's files were not read as
/// they stand: pasted characters, a mistyped key, an answer that no question asks.
std::vector<std::string> reading_notes(const Target& target);

/// What to do now, as lines that end in a newline, to print below the report. May be empty.
std::string next_step(const Target& target, const Result& result);

/// Calls `check` now and after every save, until Ctrl-C ends the process. `check` prints its own
/// report and calls `remember`. In a workspace it follows the student from lab to lab.
[[noreturn]] void watch(const TargetRequest& request,
                        const std::function<void(const Target&)>& check);

}  // namespace overlab::workspace
