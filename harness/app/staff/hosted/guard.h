#pragma once

#include <optional>

#include "base/sandbox/closed_files.h"
#include "judge/course/course.h"
#include "run/check/check.h"

// Keeps a submission from the answer keys and the results on a hosted autograder, whose container
// seldom lets bubblewrap start.
namespace overlab::hosted {

class Guard {
 public:
  /// Takes the best confinement that works here. If that is the unprivileged user alone, it closes
  /// the course, the site's folder and the file on stdout to other users while it lives. Throws
  /// MachineError if nothing works.
  Guard(const Course& course, const fs::path& upload);

  /// The options hold only while this guard lives.
  check::Options confine(check::Options options) const;

 private:
  void close_files(const Course& course);

  sandbox::Isolation isolation_;
  std::optional<sandbox::ClosedFiles> closed_;
  fs::path cache_ = layout::cache_dir();
  std::optional<TempDir> open_cache_;  ///< in place of one that the user cannot reach
};

/// Includes are read from the submission's root before any sandbox starts. Throws InputError if
/// that root holds the course's references, and the submission includes one of their files.
void refuse_included_keys(const Course& course, const Lab& lab,
                          const check::Submission& submission);

}  // namespace overlab::hosted
