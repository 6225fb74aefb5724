#include "base/error.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {
namespace {

using Words = std::vector<std::string>;

/// Mounts on an empty root. A folder comes before what is in it, so the deeper mount wins.
Words mounts_for(View view) {
  Words words;
  Words seals;
  for (const auto& [path, access] : view.regions) {
    if (access != Access::none) {
      words.insert(words.end(), {access == Access::read ? "--ro-bind" : "--bind", path, path});
    } else if (fs::is_directory(path)) {
      words.insert(words.end(), {"--tmpfs", path});
      seals.insert(seals.end(), {"--remount-ro", path});
    } else {
      words.insert(words.end(), {"--ro-bind", "/dev/null", path});
    }
  }
  for (const auto& [named, real] : view.links) {
    if (view.access_to(named) != Access::none) continue;  // the real link is in sight
    words.insert(words.end(), {"--symlink", real, named});
    view.regions.push_back({named, Access::read});
  }
  words.insert(words.end(), seals.begin(), seals.end());
  return words;
}

/// Bubblewrap learnt --size in 0.7, after Ubuntu 22.04, and refuses it when it is setuid. It reads
/// its options in order, so it gets to --version only if it takes --size.
bool can_size_tmpfs(const fs::path& bwrap) {
  static const bool can =
      run({.argv = {bwrap, "--size", "4096", "--tmpfs", "/tmp", "--version"}}).succeeded();
  return can;
}

}  // namespace

fs::path find_bwrap() {
  // A conda environment that overlab was built in need not be active.
  const fs::path on_path = find_program("bwrap");
  return on_path.empty() ? find_program(OVERLAB_BWRAP) : on_path;
}

Words bubblewrap_words(const Command& command, const View& view,
                       const std::map<std::string, std::string>& environment) {
  const fs::path bwrap = find_bwrap();
  if (bwrap.empty()) {
    throw MachineError(
        "bubblewrap is not installed; install the package `bubblewrap` with apt, "
        "dnf or conda");
  }
  Words words{bwrap,     "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--hostname",
              "sandbox", "--proc",        "/proc",      "--dev",      "/dev"};
  // The loader removes LD_LIBRARY_PATH, TMPDIR and others from a setuid bubblewrap's environment.
  for (const auto& [name, value] : environment)
    words.insert(words.end(), {"--setenv", name, value});
  for (const char* scratch : {"/tmp", "/dev/shm"}) {
    // The keeper stops a program at the limit. This bounds what it can do between two looks.
    if (command.limits.disk != 0 && can_size_tmpfs(bwrap)) {
      words.insert(words.end(), {"--size", std::to_string(2 * command.limits.disk)});
    }
    words.insert(words.end(), {"--tmpfs", scratch});
  }
  if (command.isolation->gpu) {
    std::vector<fs::path> devices = entries_starting("/dev", "nvidia");
    devices.emplace_back("/dev/dxg");  // WSL2
    for (const fs::path& device : devices)
      words.insert(words.end(), {"--dev-bind-try", device, device});
  }
  const Words mounts = mounts_for(view);
  words.insert(words.end(), mounts.begin(), mounts.end());
  words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/", "--"});
  return words;
}

}  // namespace overlab::sandbox
