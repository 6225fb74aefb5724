#include "base/sandbox/enclosure.h"

#include "base/error.h"
#include "base/sandbox/other_user.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {
namespace {

Confinement confinement_for(const Isolation& isolation) {
  if (isolation.confinement && !isolation.gpu) return *isolation.confinement;
  if (const std::string problem = isolation_problem(isolation.gpu); !problem.empty())
    throw MachineError(problem);
  return works(Confinement::bubblewrap) ? Confinement::bubblewrap : Confinement::landlock;
}

/// All that a confined program learns of our environment.
std::map<std::string, std::string> environment_for(const Command& command, const fs::path& home) {
  std::map<std::string, std::string> variables = command.environment;
  variables.insert({{"HOME", home}, {"TMPDIR", home}, {"LC_ALL", "C"}});
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                           "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  return variables;
}

/// What keeps the unprivileged user from some part of the view; empty if nothing does.
fs::path barrier_in(const View& view) {
  for (const auto& [path, access] : view.regions) {
    if (access == Access::none) continue;
    fs::path barrier = access == Access::write ? barrier_above(path) : barrier_to(path);
    if (!barrier.empty()) return barrier;
  }
  for (const auto& [named, real] : view.links) {
    if (fs::path barrier = barrier_above(named); !barrier.empty()) return barrier;
  }
  return {};
}

void require_other_user(const View& view) {
  if (!may_use_other_user()) throw MachineError("only root can run a program as another user");
  if (const fs::path barrier = barrier_in(view); !barrier.empty()) {
    throw MachineError(
        "students' code runs as an unprivileged user here, and {} is closed to that user; keep "
        "overlab and the CUDA Toolkit where everyone may read them, such as /opt",
        barrier);
  }
}

}  // namespace

Enclosure::Enclosure(const Command& command, const fs::path& keeper, const fs::path& program) {
  for (const fs::path& folder : command.isolation->writable)
    writable.push_back(fs::weakly_canonical(fs::absolute(folder)));
  const Confinement confinement = confinement_for(*command.isolation);
  if (confinement == Confinement::bubblewrap) {
    use_bubblewrap(command, {keeper, program});
  } else {
    use_restrictions(command, program, confinement);
  }
}

Enclosure::~Enclosure() {
  if (restrictions.user == 0) return;
  // What it made may go into the cache, where the next program must not be able to change it.
  for (const fs::path& folder : writable) give(folder, ::geteuid(), ::getegid());
}

void Enclosure::use_bubblewrap(const Command& command, const std::vector<fs::path>& programs) {
  home = "/tmp";
  writable.insert(writable.end(), {home, "/dev/shm"});
  environment = environment_for(command, home);
  launcher = bubblewrap_words(command, view_for(*command.isolation, programs), environment);
}

void Enclosure::use_restrictions(const Command& command, const fs::path& program,
                                 Confinement confinement) {
  home = fs::canonical(scratch_.emplace().path());
  writable.push_back(home);
  environment = environment_for(command, home);
  Isolation isolation = *command.isolation;
  isolation.writable = writable;
  const View view = view_for(isolation, {program});

  restrictions.wanted = true;
  if (confinement == Confinement::user) {
    require_other_user(view);
    return lend_writable_folders();
  }
  ruleset = landlock_ruleset(view);
  restrictions.landlock = true;
  // Landlock is enough alone, so a toolkit or a cache under /root does not stop the grading.
  if (works(Confinement::user) && barrier_in(view).empty()) lend_writable_folders();
}

void Enclosure::lend_writable_folders() {
  restrictions.user = other_user;
  for (const fs::path& folder : writable) {
    if (!give(folder, other_user, other_user))
      throw MachineError("cannot give {} to an unprivileged user", folder);
  }
}

}  // namespace overlab::sandbox
