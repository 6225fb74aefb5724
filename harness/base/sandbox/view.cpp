#include "base/sandbox/view.h"

#include <link.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/layout.h"
#include "base/lists.h"
#include "base/text.h"

namespace overlab::sandbox {
namespace {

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
  std::vector<fs::path> paths = own_courses();
  paths.insert(paths.end(), {environment_value("HOME"), layout::cache_dir()});
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> storage;
  ::getpwuid_r(::getuid(), &entry, storage.data(), storage.size(), &user);
  if (user != nullptr) paths.emplace_back(user->pw_dir);
  return paths;
}

class ViewBuilder {
 public:
  void add(const fs::path& path, Access access) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    if (missing) return;
    // Some system accounts have / or /usr/sbin for a home.
    const auto inside = [&](const char* system) { return holds(real, system); };
    if (access == Access::none && std::ranges::any_of(system_paths, inside)) return;
    wanted_.push_back({real, access});
    fs::path named = fs::absolute(path).lexically_normal();
    if (!named.has_filename()) named = named.parent_path();
    if (access != Access::none && named != real) links_.emplace(named, real);
  }

  void add_all(const auto& paths, Access access) {
    for (const auto& path : paths) add(path, access);
  }

  View finish() {
    std::ranges::sort(wanted_);
    View view{.links = links_};
    for (const Region& region : wanted_) {
      if (!view.regions.empty() && view.regions.back().path == region.path) view.regions.pop_back();
      if (region.access != view.access_to(region.path)) view.regions.push_back(region);
    }
    return view;
  }

 private:
  std::vector<Region> wanted_;
  std::map<fs::path, fs::path> links_;
};

}  // namespace

Access View::access_to(const fs::path& path) const {
  const auto deepest = std::find_if(regions.rbegin(), regions.rend(),
                                    [&](const Region& region) { return holds(region.path, path); });
  return deepest == regions.rend() ? Access::none : deepest->access;
}

View view_for(const Isolation& isolation, const std::vector<fs::path>& programs) {
  ViewBuilder view;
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
  return view.finish();
}

std::vector<fs::path> own_courses() {
  std::vector<fs::path> courses{layout::share_dir() / "course"};
  if (fs::exists(layout::root() / "CMakeCache.txt"))
    courses.push_back(layout::root().parent_path());
  return courses;
}

bool holds(const fs::path& folder, const fs::path& path) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

std::vector<fs::path> all_but(const fs::path& top, const std::vector<fs::path>& spared) {
  if (std::ranges::count(spared, top) > 0) return {};
  if (std::ranges::none_of(spared, [&](const fs::path& path) { return holds(top, path); }))
    return {top};
  std::vector<fs::path> parts;
  for (const fs::path& entry : entries_starting(top, "")) {
    std::error_code gone;
    if (fs::is_symlink(entry, gone)) continue;  // what it leads to counts where it really is
    std::ranges::move(all_but(entry, spared), std::back_inserter(parts));
  }
  return parts;
}

std::vector<fs::path> entries_starting(const fs::path& folder, std::string_view start) {
  return those(entries_of(folder),
               [&](const fs::path& entry) { return entry.filename().string().starts_with(start); });
}

}  // namespace overlab::sandbox
