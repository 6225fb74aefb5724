#include "base/sandbox/isolation.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {
namespace {

/// A shell must start, and must fail to open a private file.
std::string trial(Confinement confinement) {
  try {
    const TempDir folder;
    const fs::path secret = folder.path() / "secret";
    write_file(secret, "");
    const Outcome outcome =
        run({.argv = {"/bin/sh", "-c", R"(! (: <"$0"))", secret},
             .limits = Limits::for_student_code(std::chrono::seconds(60)),
             .isolation = Isolation{.hidden = {folder.path()}, .confinement = confinement}});
    return outcome.succeeded() ? "" : "a trial of the sandbox " + outcome.describe();
  } catch (const MachineError& error) {
    return error.what();
  }
}

std::string bubblewrap_trial() {
  std::string problem = trial(Confinement::bubblewrap);
  if (problem.empty() || find_bwrap().empty()) return problem;
  return fmt::format(
      "{}\nBubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them for bwrap "
      "with an AppArmor profile; elsewhere check `sysctl user.max_user_namespaces`; a Docker "
      "container needs --security-opt seccomp=unconfined, apparmor=unconfined and "
      "systempaths=unconfined.",
      problem);
}

}  // namespace

const std::string& problem_with(Confinement confinement) {
  if (confinement == Confinement::bubblewrap) {
    static const std::string of_bubblewrap = bubblewrap_trial();
    return of_bubblewrap;
  }
  if (confinement == Confinement::landlock) {
    static const std::string of_landlock = trial(confinement);
    return of_landlock;
  }
  static const std::string of_user = trial(confinement);
  return of_user;
}

std::optional<Confinement> best_confinement() {
  for (const Confinement way :
       {Confinement::bubblewrap, Confinement::landlock, Confinement::user}) {
    if (works(way)) return way;
  }
  return std::nullopt;
}

std::string isolation_problem(bool gpu) {
  const std::string& problem = problem_with(Confinement::bubblewrap);
  if (problem.empty()) return "";
  if (!works(Confinement::landlock)) {
    return fmt::format("{}\nLandlock cannot take its place: {}.", problem,
                       problem_with(Confinement::landlock));
  }
  if (!gpu) return "";
  return problem +
         "\nOnly bubblewrap can confine a run on a GPU. With --backend sim, which gives the same "
         "scores, Landlock takes its place.";
}

}  // namespace overlab::sandbox
