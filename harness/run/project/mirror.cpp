#include "run/project/mirror.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "run/compile/pasted.h"
#include "run/project/project.h"

namespace overlab::project {
namespace {

// Larger files and fuller folders hold data. They are linked to, and not copied.
constexpr std::uintmax_t largest_copy = 4 << 20;
constexpr std::size_t fullest_folder = 2000;

constexpr std::size_t most_entries = 50'000;

/// Stops once there are more than `most`.
std::vector<fs::directory_entry> entries_in(const fs::path& folder, std::size_t most) {
  std::vector<fs::directory_entry> entries;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    entries.push_back(entry);
    if (entries.size() > most) break;
  }
  return entries;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

/// Undoes what an editor on Windows, or pasting from a web page, has done to a file of code.
void mend(const fs::path& file) {
  const std::string bytes = read_file(file);
  if (!is_unicode(bytes)) return;
  std::string text = decode_text(bytes);
  if (!is_recipe_name(file)) text = compile::mend_pasted(text).text;
  if (text == bytes) return;
  const fs::file_time_type written = fs::last_write_time(file);
  write_file(file, text);
  fs::last_write_time(file, written);
}

}  // namespace

std::string plain_name(std::string name) {
  const auto is_special = [](unsigned char letter) {
    return std::isalnum(letter) == 0 &&
           !contains("._-+", std::string(1, static_cast<char>(letter)));
  };
  std::ranges::replace_if(name, is_special, '_');
  return name;
}

Mirror::Mirror(const fs::path& folder, const fs::path& place, const std::string& recipe)
    : place_(fs::weakly_canonical(place)), folder_(place_) {
  fs::path above = folder.root_path();
  for (const fs::path& step : folder.relative_path()) {
    fs::create_directories(folder_);
    const fs::path next = folder_ / plain_name(step);
    for (const fs::directory_entry& entry : entries_in(above, fullest_folder)) {
      const fs::path name = entry.path().filename();
      if (folder_ / name == next) continue;
      if (name == step) {
        fs::create_symlink(next, folder_ / name);
      } else if (contains(recipe, "../" + name.string())) {
        copy_entry(entry, folder_ / name);
        copies_.push_back({entry.path(), folder_ / name});
      } else {
        fs::create_symlink(entry.path(), folder_ / name);
      }
    }
    above /= step;
    folder_ = next;
  }
  copy_folder(folder, folder_);
  copies_.push_back({folder, folder_});
}

void Mirror::copy_folder(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  listed_.push_back(from);
  for (const fs::directory_entry& entry : entries_in(from, most_entries)) {
    if (++entries_ > most_entries) {
      throw InputError(
          fmt::format("with {} there are more than {} files to build from; name the program's own "
                      "folder, or its source files",
                      from.string(), most_entries));
    }
    copy_entry(entry, to / entry.path().filename());
  }
}

void Mirror::copy_entry(const fs::directory_entry& entry, const fs::path& to) {
  const fs::path& from = entry.path();
  const std::string name = from.filename();
  std::error_code ignored;
  if (entry.is_directory(ignored)) {
    const bool is_cmake_output = fs::exists(from / "CMakeCache.txt", ignored) &&
                                 !fs::exists(from / "CMakeLists.txt", ignored);
    if (is_cmake_output || name == "CMakeFiles") return;
    const bool is_linked = entry.is_symlink(ignored) || name == ".git" || is_within(place_, from) ||
                           entries_in(from, fullest_folder).size() > fullest_folder;
    return is_linked ? fs::create_symlink(from, to) : copy_folder(from, to);
  }

  // What an earlier build left must not pass for up to date. A library that came compiled stays.
  if (is_program(from) || name == "CMakeCache.txt") return;
  const bool compiled = is_compiled(from);
  const bool is_copied =
      entry.is_regular_file(ignored) && (compiled || entry.file_size(ignored) <= largest_copy);
  if (!is_copied || !fs::copy_file(from, to, ignored)) {
    fs::remove(to, ignored);
    return fs::create_symlink(from, to);
  }
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
  const auto long_ago =
      std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(1)));
  fs::last_write_time(to, compiled ? long_ago : entry.last_write_time());
  if (is_code_name(from)) mend(to);
}

void Mirror::dissolve() {
  for (const Copy& copy : copies_) {
    fs::remove_all(copy.path);
    fs::create_symlink(copy.original, copy.path);
  }
}

}  // namespace overlab::project
