#include "run/project/other_toolkit.h"

#include <cctype>

#include "base/text.h"

namespace overlab::project {
namespace {

bool continues_a_name(std::string_view rest) {
  return !rest.empty() && (std::isalnum(static_cast<unsigned char>(rest.front())) != 0 ||
                           contains("._-+$", rest.substr(0, 1)));
}

}  // namespace

std::string missing_toolkit_in(std::string_view output) {
  constexpr std::string_view compiler = "/bin/nvcc";
  for (std::size_t end = output.find(compiler); end != output.npos;
       end = output.find(compiler, end + 1)) {
    const std::size_t start = output.find_last_of(" \t\n\"'=", end) + 1;
    std::string folder(output.substr(start, end - start));
    while (folder.ends_with('/')) folder.pop_back();
    std::error_code ignored;
    // What names /usr also names much that is not the toolkit's.
    if (folder.starts_with('/') && folder != "/usr" && folder != "/usr/local" &&
        !fs::exists(folder + std::string(compiler), ignored)) {
      return folder;
    }
  }
  return "";
}

std::string with_toolkit(std::string_view recipe, std::string_view missing,
                         const fs::path& toolkit) {
  std::string changed;
  for (std::size_t at = recipe.find(missing); at != recipe.npos; at = recipe.find(missing)) {
    changed += recipe.substr(0, at);
    recipe.remove_prefix(at + missing.size());
    changed += continues_a_name(recipe) ? missing : std::string_view(toolkit.native());
  }
  return changed.append(recipe);
}

}  // namespace overlab::project
