#include "cli/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace overlab::cli {
namespace {

bool is_someones_work(std::string_view option, const fs::path& path) {
  constexpr std::string_view inputs[] = {".cu", ".cuh",    ".h",       ".hpp", ".c",
                                         ".cc", ".cpp",    ".yaml",    ".yml", ".py",
                                         ".md", ".sqlite", ".nsys-rep"};
  const std::string ending = to_lower(path.extension().string());
  if (std::ranges::count(inputs, ending) > 0) return true;
  if (option == "--html" && (ending == ".json" || ending == ".gz")) return true;
  std::string magic(4, '\0');
  std::ifstream(path).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF";
}

}  // namespace

void check_output(std::string_view option, const std::string& path) {
  std::error_code missing;
  if (path.starts_with("--")) {
    throw InputError(fmt::format("{} needs the name of a file to write, before {}", option, path));
  }
  if (fs::is_directory(path, missing)) {
    throw InputError(fmt::format("{} is a folder; name a file", path));
  }
  if (fs::is_regular_file(path, missing) && is_someones_work(option, path)) {
    throw InputError(
        fmt::format("{} would overwrite {}; give it the name of a file to write", option, path));
  }
}

}  // namespace overlab::cli
