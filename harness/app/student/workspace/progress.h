#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/student/workspace/workspace.h"
#include "judge/score/result.h"

namespace overlab::workspace {

/// What is kept of a student's work on one lab. It only guides; no grade is read from it.
struct Progress {
  std::string state;  ///< of the files that were last checked; empty if none were
  Status status = Status::unjudged;
  double score = 0;
  double max_score = 0;
  std::vector<Code> codes;         ///< of the last check's errors and warnings
  std::vector<std::size_t> hints;  ///< those given so far, in order, by their place in the rubric
};

/// In the workspace at `root`; with none, in the cache.
fs::path progress_file(const fs::path& root, const Course& course, const LabName& lab);

/// A file that is missing or damaged reads as no progress.
Progress load_progress(const fs::path& file);
/// Does nothing if the file cannot be written.
void save_progress(const fs::path& file, const Progress& progress);

/// A fingerprint of a solution, its headers and its answers; empty if it cannot be read.
std::string state_of(const fs::path& solution, const fs::path& lab_dir);

struct Standing {
  LabName lab;
  Progress progress;
  bool edited = false;   ///< the solution is no longer the starter
  bool checked = false;  ///< `progress` is about the files as they are now
  fs::file_time_type saved;

  bool passed() const { return checked && progress.status == Status::passed; }
};

std::vector<Standing> standings(const Workspace& workspace, const Course& course);

/// The unfinished lab that was saved last; else the first that is not passed; null if all are.
const Standing* at_hand(const std::vector<Standing>& standings);

/// The hint to give now, which is added to `progress.hints`: one written for the last check's
/// findings if there is a new one, else the next general one. Nothing when all have been given.
std::optional<std::size_t> take_hint(const Rubric& rubric, Progress& progress);

}  // namespace overlab::workspace
