#include "run/project/project.h"

#include <elf.h>
#include <fmt/core.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.h"
#include "base/text.h"
#include "run/compile/scan.h"

namespace overlab::project {
namespace {

/// In the order in which make looks for them.
constexpr std::array makefile_names = {"GNUmakefile", "makefile", "Makefile"};
constexpr const char* cmake_name = "CMakeLists.txt";

bool ends_as(const fs::path& file, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, file.extension().native()) > 0;
}

bool is_makefile(const fs::path& file) {
  return std::ranges::count(makefile_names, file.filename().native()) > 0;
}

std::string first_bytes(const fs::path& file, std::size_t count) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return "";
  std::string bytes(count, '\0');
  std::ifstream stream(file, std::ios::binary);
  bytes.resize(stream.read(bytes.data(), static_cast<std::streamsize>(count)).gcount());
  return bytes;
}

Words split_flags(const std::string& flags) {
  wordexp_t expansion{};
  if (::wordexp(flags.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw InputError(
        fmt::format("--nvcc cannot split `{}` into flags; close each quote, and quote any of | & ; "
                    "< > ( ) {{ }}",
                    flags));
  }
  Words words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  ::wordfree(&expansion);
  return words;
}

Words sources_in(const fs::path& folder) {
  Words names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (is_source_name(entry.path())) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

[[noreturn]] void refuse_missing(const fs::path& path, bool is_first) {
  const std::string name = path.filename();
  const std::string guess = nearest(name, sources_in(path.parent_path()));
  std::string advice;
  if (!is_first && !is_source_name(path)) {
    advice =
        "; put the program's own arguments after --, and all of --nvcc's flags in one pair "
        "of quotes";
  } else if (resembles(name, guess)) {
    advice = fmt::format("; did you mean {}?", (path.parent_path() / guess).string());
  }
  throw InputError(fmt::format("there is no file or folder {}{}", path.string(), advice));
}

fs::path recipe_in(const fs::path& folder) {
  const bool has_cmake = fs::exists(folder / cmake_name);
  for (const char* name : makefile_names) {
    if (!fs::is_regular_file(folder / name)) continue;
    if (!first_bytes(folder / name, 64).starts_with("# CMAKE generated")) return folder / name;
  }
  if (has_cmake) return folder / cmake_name;
  if (fs::exists(folder / "CMakeCache.txt")) {
    throw InputError(fmt::format("{} is where CMake builds; name the folder with CMakeLists.txt",
                                 folder.string()));
  }
  const Words sources = sources_in(folder);
  const auto cuda = std::ranges::find_if(sources, [](auto& name) { return name.ends_with(".cu"); });
  const fs::path example = folder / (cuda != sources.end() ? *cuda : "main.cu");
  throw InputError(
      fmt::format("{} has no Makefile or CMakeLists.txt; name the program's source files, as in "
                  "`overlab run {}`",
                  folder.string(), example.lexically_normal().string()));
}

/// False for a header, which a pattern such as * names too, and which the sources include.
bool is_for_nvcc(const fs::path& path, bool is_first) {
  const std::string name = path.string();
  if (fs::is_directory(path) || is_recipe_name(path)) {
    throw InputError(fmt::format(
        "name either source files or one folder to build, but not {} beside other paths", name));
  }
  if (is_program(path)) {
    throw InputError(fmt::format(
        "{0} is compiled already; name its source files or, on a GPU, use `overlab trace -- {0}`",
        name));
  }
  if (compile::is_header_name(name)) return false;
  if (!fs::is_regular_file(path) || !(is_source_name(path) || is_compiled(path))) {
    throw InputError(fmt::format("{} is not a source file, which ends in .cu, .cpp or .c{}", name,
                                 is_first ? "" : "; put the program's own arguments after --"));
  }
  if (::access(name.c_str(), R_OK) != 0) throw InputError(fmt::format("cannot read {}", name));
  return true;
}

}  // namespace

fs::path Project::folder() const { return fs::canonical(fs::absolute(files[0]).parent_path()); }

std::string Project::title() const {
  return (kind == Kind::files ? files[0] : folder()).filename();
}

Project find_project(const Words& paths, const std::string& nvcc_flags, const std::string& target) {
  Project project{.nvcc_flags = split_flags(nvcc_flags), .target = target};
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) refuse_missing(path, path == paths[0]);
  }

  const fs::path first = paths.at(0);
  const bool is_folder = fs::is_directory(first);
  if (paths.size() == 1 && (is_folder || is_makefile(first) || first.filename() == cmake_name)) {
    project.files = {(is_folder ? recipe_in(first) : first).lexically_normal()};
    project.kind = is_makefile(project.files[0]) ? Project::Kind::make : Project::Kind::cmake;
    return project;
  }

  if (!target.empty())
    throw InputError("--target is for a folder with a Makefile or CMakeLists.txt");
  for (const std::string& path : paths) {
    const auto is_same = [&](const fs::path& other) { return fs::equivalent(path, other); };
    if (is_for_nvcc(path, path == paths[0]) && std::ranges::none_of(project.files, is_same)) {
      project.files.emplace_back(path);
    }
  }
  if (std::ranges::none_of(project.files, is_source_name)) {
    throw InputError(fmt::format("{} is not a source file; name the .cu file with main", paths[0]));
  }
  return project;
}

bool is_source_name(const fs::path& file) {
  return ends_as(file, {".cu", ".cpp", ".cc", ".cxx", ".c"});
}

bool is_recipe_name(const fs::path& file) {
  return is_makefile(file.parent_path() / file.stem()) || file.filename() == cmake_name ||
         ends_as(file, {".mk", ".cmake"});
}

bool is_code_name(const fs::path& file) {
  return is_source_name(file) || compile::is_header_name(file.native()) || is_recipe_name(file);
}

bool is_linked(const fs::path& file) {
  const bool named_as_library =
      ends_as(file, {".so"}) || contains(file.filename().native(), ".so.");
  const std::string bytes = first_bytes(file, EI_NIDENT + 1);
  return !named_as_library && bytes.size() > EI_NIDENT && bytes.starts_with(ELFMAG) &&
         (bytes[EI_NIDENT] == ET_EXEC || bytes[EI_NIDENT] == ET_DYN);
}

bool is_program(const fs::path& file) {
  return is_linked(file) && ::access(file.c_str(), X_OK) == 0;
}

bool is_compiled(const fs::path& file) {
  const std::string bytes = first_bytes(file, 8);
  return bytes.starts_with(ELFMAG) || bytes == "!<arch>\n";
}

}  // namespace overlab::project
