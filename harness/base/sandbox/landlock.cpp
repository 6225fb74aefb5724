// Only the rights of Landlock's first version (Linux 5.13) are used, so that every kernel that has
// Landlock behaves alike. What later versions add (truncation, sockets, signals) is refused by the
// keeper's filter of system calls.

#include <fcntl.h>

#include <cstring>

#include "base/error.h"
#include "base/sandbox/enclosure.h"
#include "base/sandbox/keeper/landlock_abi.h"

namespace overlab::sandbox {
namespace {

using namespace landlock_abi;

constexpr std::uint64_t reading = execute_right | read_file_right | read_folder_right;

void allow(const Descriptor& ruleset, const fs::path& path, std::uint64_t rights) {
  const Descriptor place(::open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!place) return;
  std::error_code gone;
  const PathRule rule{fs::is_directory(path, gone) ? rights : rights & file_rights, place.get()};
  if (::syscall(add_rule_call, ruleset.get(), path_rule_kind, &rule, 0) != 0)
    throw MachineError("Landlock takes no rule for {}: {}", path, std::strerror(errno));
}

/// A rule covers all that is below its folder, so one with exceptions is given piece by piece.
std::vector<fs::path> pieces_of(const Region& region, const View& view) {
  std::vector<fs::path> exceptions;
  for (const Region& inner : view.regions) {
    const bool is_inside = inner.path != region.path && holds(region.path, inner.path);
    if (is_inside && inner.access != Access::write) exceptions.push_back(inner.path);
  }
  return all_but(region.path, exceptions);
}

}  // namespace

Descriptor landlock_ruleset(const View& view) {
  Descriptor ruleset(
      static_cast<int>(::syscall(create_ruleset_call, &all_rights, sizeof all_rights, 0)));
  if (!ruleset) {
    throw MachineError("it needs Linux 5.13 or later, with Landlock enabled and allowed");
  }
  for (const Region& region : view.regions) {
    if (region.access == Access::none) continue;
    for (const fs::path& piece : pieces_of(region, view))
      allow(ruleset, piece, region.access == Access::write ? all_rights : reading);
  }
  // Landlock itself keeps another process's memory, files and environment out of reach in /proc.
  allow(ruleset, "/proc", reading);
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"})
    allow(ruleset, device, read_file_right | write_file_right);
  return ruleset;
}

}  // namespace overlab::sandbox
