#include "app/staff/authoring/package.h"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/process.h"
#include "base/text.h"

namespace overlab::authoring {
namespace {

/// Named one by one, so that a new kind of staff file cannot leak to students.
constexpr std::array students_parts{"bin/overlab",
                                    "lib/overlab",
                                    "share/bash-completion/completions/overlab",
                                    "share/zsh/site-functions/_overlab",
                                    "share/doc/overlab/licences",
                                    "share/overlab/get-nvcc",
                                    "share/overlab/include",
                                    "share/overlab/prebuilt-from",
                                    "share/overlab/source/LICENSE",
                                    "share/overlab/source/docs",
                                    "share/overlab/source/templates/gradescope",
                                    "share/overlab/source/templates/handout",
                                    "share/overlab/source/templates/notebook",
                                    "share/overlab/source/templates/prairielearn",
                                    "share/overlab/source/templates/workspace"};

/// What tar said, if it failed.
std::optional<std::string> tar_problem(std::vector<std::string> words) {
  words.insert(words.begin(), {"tar", "--force-local"});
  const sandbox::Outcome outcome = sandbox::run({.argv = words});
  if (outcome.succeeded()) return std::nullopt;
  return outcome.output.empty() ? "tar " + outcome.describe() : split(outcome.output, '\n').front();
}

bool holds_a_program(const fs::path& folder) {
  return is_file(folder / "bin/overlab") && is_file(folder / "lib/overlab/overlab-keeper");
}

bool has_our_source(const fs::path& root) {
  const fs::path ours = layout::share_dir() / "source/harness";
  const fs::path theirs = root / "share/overlab/source/harness";
  const auto is_there = [&](const fs::directory_entry& entry) {
    return !entry.is_regular_file() ||
           read_file(entry) == read_if_there(theirs / entry.path().lexically_relative(ours));
  };
  return fs::exists(ours) && std::ranges::all_of(fs::recursive_directory_iterator(ours), is_there);
}

}  // namespace

Package::Package(const fs::path& path) : origin_(path), root_(path) {
  if (!fs::exists(path)) throw InputError("there is no package {}", path);
  if (!fs::is_directory(path)) {
    unpacked_ = std::make_unique<TempDir>();
    root_ = unpacked_->path();
    if (const auto problem = tar_problem({"--extract", "--file", path, "--directory", root_}))
      throw InputError("cannot unpack {}: {}", path, *problem);
    if (const std::vector<fs::path> tops = entries_of(root_); tops.size() == 1) root_ = tops[0];
  }
  if (!holds_a_program(root_))
    throw InputError("{} is not a package of overlab; `./run package` makes one", path);
}

std::optional<Package> Package::at_hand() {
  if (fs::exists(layout::lib_dir() / "bundled")) return Package(layout::root());
  utsname machine{};
  ::uname(&machine);
  const fs::path archive =
      layout::root() / fmt::format("overlab-{}-linux-{}.tar.gz", layout::version(),
                                   static_cast<const char*>(machine.machine));
  if (!is_file(archive)) return std::nullopt;
  Package package(archive);
  if (!has_our_source(package.root_)) return std::nullopt;
  return package;
}

void Package::write_for_students(const fs::path& archive) const {
  // The same program makes the same bytes, so that git stores it once.
  std::vector<std::string> words{"--create",        "--gzip",
                                 "--sort=name",     "--mtime=2020-01-01 00:00Z",
                                 "--owner=0",       "--group=0",
                                 "--numeric-owner", "--mode=u+w,go-w,a+rX",
                                 "--file",          fs::absolute(archive),
                                 "--directory",     root_};
  for (const char* part : students_parts) {
    if (fs::exists(root_ / part)) words.emplace_back(part);
  }
  if (const auto problem = tar_problem(words))
    throw MachineError("cannot write {}: {}", archive, *problem);
}

}  // namespace overlab::authoring
