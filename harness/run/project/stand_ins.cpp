#include "run/project/stand_ins.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "run/compile/sources.h"
#include "run/project/mirror.h"
#include "run/project/project.h"

namespace overlab::project {
namespace {

bool has_plain_path(const fs::path& file) {
  const std::string name = file.filename();
  const std::string paths = fs::absolute(file).string() + fs::canonical(file).string();
  return name == plain_name(name) && !file.native().starts_with('-') &&
         paths.find_first_of("$`\"\\\n") == paths.npos;
}

bool needs_mending(const compile::SourceFile& file) {
  const std::string bytes = read_file(file.path);
  return !file.mended.empty() || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string line_directive(const std::string& name) {
  std::string escaped;
  for (const char letter : name) {
    if (letter == '"' || letter == '\\' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return fmt::format("#line 1 \"{}\"\n", escaped);
}

}  // namespace

Words nvcc_words_for(const fs::path& file, const fs::path& place, std::vector<fs::path>& read) {
  const std::string name = plain_name(file.filename());
  if (!is_source_name(file)) {
    fs::create_directories(place);
    fs::create_symlink(fs::canonical(file), place / name);
    return {place / name};
  }
  const compile::Sources sources = compile::read_sources(file, {});
  if (has_plain_path(file) && std::ranges::none_of(sources.files, needs_mending)) return {file};

  const fs::path folder = place / sources.staged_dir();
  for (const compile::SourceFile& source : sources.files) {
    if (fs::path(source.staged).is_absolute()) continue;
    const fs::path copy = folder / (&source == &sources.main() ? name : source.staged);
    write_file(copy.lexically_normal(), line_directive(source.shown) + source.text);
    read.push_back(fs::absolute(source.path));
  }
  // For what it includes in ways that only the preprocessor can follow.
  fs::create_symlink(fs::absolute(file).parent_path(), place / "beside");
  return {"-Xcompiler", "-iquote," + (place / "beside").string(), folder / name};
}

}  // namespace overlab::project
