#include "app/cli/package_options.h"

#include <fmt/core.h>

#include "base/error.h"

namespace overlab::cli {

void PackageOptions::bind(Arguments& arguments) {
  arguments.option("--package FILE", package,
                   "Carry this package of overlab, not the one that is running or was built here");
  arguments.flag("--source", source, "Carry overlab's source, which builds on any processor");
}

std::optional<authoring::Package> PackageOptions::choose() const {
  if (source && !package.empty()) throw InputError("give --package or --source, not both");
  if (source) return std::nullopt;
  if (!package.empty()) return authoring::Package(package);
  std::optional<authoring::Package> found = authoring::Package::at_hand();
  if (!found) {
    fmt::print(stderr,
               "note: there is no package of this build of overlab, so its source is carried, "
               "which takes minutes to build. To spare that, run `./run package` first, or give "
               "--package FILE.\n");
  }
  return found;
}

}  // namespace overlab::cli
