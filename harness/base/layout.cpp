#include "base/layout.h"

#include <unistd.h>

#include "base/environment.h"

namespace overlab::layout {
namespace {

fs::path from_environment(const char* name) {
  const std::string value = environment_value(name);
  return value.empty() ? fs::path() : fs::absolute(value);
}

}  // namespace

std::string_view version() { return OVERLAB_VERSION; }

fs::path root() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path lib_dir() { return root() / "lib" / "overlab"; }

fs::path share_dir() { return root() / "share" / "overlab"; }

fs::path cache_dir() {
  if (fs::path dir = from_environment("OVERLAB_CACHE"); !dir.empty()) return dir;
  if (fs::path dir = from_environment("XDG_CACHE_HOME"); !dir.empty()) return dir / "overlab";
  if (fs::path home = from_environment("HOME"); !home.empty()) return home / ".cache" / "overlab";
  return fs::temp_directory_path() / ("overlab-cache-" + std::to_string(::getuid()));
}

}  // namespace overlab::layout
