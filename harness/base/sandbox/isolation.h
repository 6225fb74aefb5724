#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::sandbox {

/// The ways to confine a program, the best first. docs/isolation.md compares them.
enum class Confinement : std::uint8_t {
  bubblewrap,
  landlock,  ///< with the unprivileged user too, where that works
  user,      ///< it hides only what the files' modes close to other users
};

/// What a confined program can see. It always has its own file, the system's programs, libraries
/// and headers, /usr/local/cuda*, and an empty $TMPDIR. It has no network and cannot touch another
/// process. Paths are the same inside as outside; those that do not exist are ignored.
struct Isolation {
  std::vector<fs::path> readable;
  std::vector<fs::path> writable;
  /// Kept out of sight even where they lie inside something visible; the deeper path decides. The
  /// user's home, the cache and the stock course are always among them.
  std::vector<fs::path> hidden;
  /// Adds the GPU's device files and the driver's libraries. Only bubblewrap can do that.
  bool gpu = false;
  /// By default bubblewrap, or else Landlock. Whoever names `user` hides the paths with
  /// ClosedFiles.
  std::optional<Confinement> confinement;
};

/// Tries it, the first time. Empty if it works here; otherwise why not, and what to do about it.
const std::string& problem_with(Confinement confinement);

inline bool works(Confinement confinement) { return problem_with(confinement).empty(); }

/// The best way that works here, if any does.
std::optional<Confinement> best_confinement();

/// Empty if an Isolation that names no confinement can start; otherwise why not.
std::string isolation_problem(bool gpu = false);

}  // namespace overlab::sandbox
