#include "sandbox/bubblewrap.h"

#include <fmt/core.h>
#include <link.h>
#include <pwd.h>

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"

namespace overlab::sandbox {
namespace {

using Words = std::vector<std::string>;

/// Named one by one, because courses and homes are found in /usr/share, /usr/local and /usr/src.
constexpr std::array system_paths{"/usr/bin",
                                  "/usr/sbin",
                                  "/usr/lib",
                                  "/usr/lib64",
                                  "/usr/libexec",
                                  "/usr/include",
                                  "/usr/local/bin",
                                  "/usr/local/lib",
                                  "/usr/local/lib64",
                                  "/usr/local/libexec",
                                  "/usr/local/include",
                                  "/bin",
                                  "/sbin",
                                  "/lib",
                                  "/lib64",
                                  "/etc/alternatives",
                                  "/etc/ld.so.cache",
                                  "/etc/nvcc.profile",
                                  "/nix/store"};
constexpr std::array driver_paths{"/usr/local/nvidia", "/run/opengl-driver", "/run/nvidia/driver",
                                  "/sys"};

enum class Access { read, write, none };  // of two for one path, the later decides

struct Mount {
  fs::path path;
  Access access;
  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the implied "<=> 0" for a pointer
  auto operator<=>(const Mount&) const = default;
};

bool contains(const fs::path& folder, const fs::path& path) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

std::vector<fs::path> entries_starting(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(start)) found.push_back(entry.path());
  }
  return found;
}

/// Our helpers link what we link, which in a conda environment is outside the system's folders.
std::vector<fs::path> own_libraries() {
  std::vector<fs::path> found;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        const fs::path path = library->dlpi_name;
        if (path.is_absolute())
          static_cast<std::vector<fs::path>*>(list)->push_back(path.parent_path());
        return 0;
      },
      &found);
  return found;
}

std::vector<fs::path> private_paths() {
  std::vector<fs::path> paths{environment_value("HOME"), layout::cache_dir(),
                              layout::share_dir() / "course"};
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> storage;
  ::getpwuid_r(::getuid(), &entry, storage.data(), storage.size(), &user);
  if (user != nullptr) paths.emplace_back(user->pw_dir);
  // A built tree's checkout holds the references too.
  if (fs::exists(layout::root() / "CMakeCache.txt")) paths.push_back(layout::root().parent_path());
  return paths;
}

/// The files that a sandbox sees, as mounts on an empty root.
class View {
 public:
  void add(const fs::path& path, Access access) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    if (missing) return;
    // Some system accounts have / or /usr/sbin for a home.
    const auto inside = [&](const char* system) { return contains(real, system); };
    if (access == Access::none && std::ranges::any_of(system_paths, inside)) return;
    mounts_.push_back({real, access});
    fs::path named = fs::absolute(path).lexically_normal();
    if (!named.has_filename()) named = named.parent_path();
    if (access != Access::none && named != real) links_.emplace(named, real);
  }

  void add_all(const auto& paths, Access access) {
    for (const auto& path : paths) add(path, access);
  }

  /// Sorted paths have each folder before what is in it, so the deeper mount wins.
  Words words() {
    std::ranges::sort(mounts_);
    Words words;
    Words seals;
    std::vector<Mount> made;
    for (const Mount& mount : mounts_) {
      if (mount.access == access_to(mount.path, made)) continue;
      made.push_back(mount);
      if (mount.access != Access::none) {
        const char* option = mount.access == Access::read ? "--ro-bind" : "--bind";
        words.insert(words.end(), {option, mount.path, mount.path});
      } else if (fs::is_directory(mount.path)) {
        words.insert(words.end(), {"--tmpfs", mount.path});
        seals.insert(seals.end(), {"--remount-ro", mount.path});
      } else {
        words.insert(words.end(), {"--ro-bind", "/dev/null", mount.path});
      }
    }
    for (const auto& [named, real] : links_) {
      if (access_to(named, made) != Access::none) continue;  // the real link is in sight
      words.insert(words.end(), {"--symlink", real, named});
      made.push_back({named, Access::read});
    }
    words.insert(words.end(), seals.begin(), seals.end());
    return words;
  }

 private:
  static Access access_to(const fs::path& path, const std::vector<Mount>& made) {
    const auto last = std::find_if(made.rbegin(), made.rend(),
                                   [&](const Mount& mount) { return contains(mount.path, path); });
    return last == made.rend() ? Access::none : last->access;
  }

  std::vector<Mount> mounts_;
  std::map<fs::path, fs::path> links_;
};

View view_for(const Isolation& isolation, const std::vector<fs::path>& programs) {
  View view;
  view.add_all(system_paths, Access::read);
  view.add_all(entries_starting("/usr/local", "cuda"), Access::read);
  view.add_all(own_libraries(), Access::read);
  view.add_all(programs, Access::read);
  view.add_all(isolation.readable, Access::read);
  view.add_all(isolation.writable, Access::write);
  view.add_all(isolation.hidden, Access::none);
  view.add_all(private_paths(), Access::none);
  if (isolation.gpu) {
    view.add_all(driver_paths, Access::read);
    for (const std::string& folder : split(environment_value("LD_LIBRARY_PATH"), ':')) {
      if (!entries_starting(folder, "libcuda.so").empty()) view.add(folder, Access::read);
    }
  }
  return view;
}

/// A conda environment that overlab was built in need not be active.
fs::path find_bwrap() {
  const fs::path on_path = find_program("bwrap");
  return on_path.empty() ? find_program(OVERLAB_BWRAP) : on_path;
}

/// Bubblewrap learnt --size in 0.7, after Ubuntu 22.04.
bool can_size_tmpfs(const fs::path& bwrap) {
  static const bool can =
      run({.argv = {bwrap, "--help"}}).output.find("--size") != std::string::npos;
  return can;
}

}  // namespace

Words bubblewrap_words(const Command& command, const std::vector<fs::path>& programs) {
  const fs::path bwrap = find_bwrap();
  if (bwrap.empty()) {
    throw MachineError(
        "bubblewrap is not installed; install the package `bubblewrap` with apt, "
        "dnf or conda");
  }
  Words words{bwrap,     "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--hostname",
              "sandbox", "--proc",        "/proc",      "--dev",      "/dev"};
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
  const Words mounts = view_for(*command.isolation, programs).words();
  words.insert(words.end(), mounts.begin(), mounts.end());
  words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"});
  return words;
}

std::map<std::string, std::string> isolated_environment() {
  std::map<std::string, std::string> kept{{"HOME", "/tmp"}, {"TMPDIR", "/tmp"}, {"LC_ALL", "C"}};
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                           "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    if (const char* value = std::getenv(name)) kept[name] = value;
  }
  return kept;
}

std::string isolation_problem() {
  try {
    const Outcome trial = run({.argv = {"/bin/sh", "-c", ":"},
                               .limits = Limits::for_student_code(std::chrono::seconds(60)),
                               .isolation = Isolation{}});
    return trial.succeeded() ? "" : "a shell inside bubblewrap " + trial.describe();
  } catch (const MachineError& error) {
    if (find_bwrap().empty()) return error.what();
    return fmt::format(
        "{}\nBubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them for bwrap "
        "with an AppArmor profile; elsewhere check `sysctl user.max_user_namespaces`; a Docker "
        "container needs --security-opt seccomp=unconfined, apparmor=unconfined and "
        "systempaths=unconfined.",
        error.what());
  }
}

}  // namespace overlab::sandbox
