#include "app/staff/intake/rules.h"

#include <algorithm>
#include <array>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "run/compile/notebook.h"

namespace overlab::intake {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// Where the extension starts, or the name's end.
std::size_t extension_start(std::string_view name) {
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  if (dot == 0 || to_lower(name.substr(dot)) != ".txt") return dot;
  const std::size_t inner = name.rfind('.', dot - 1);  // Notepad adds .txt to any name
  if (inner == name.npos) return dot;
  constexpr std::array known{".cu", ".cuh", ".h", ".hpp", ".md", ".yaml", ".yml"};
  const std::string extension =
      to_lower(name.substr(inner, name.find_first_of("-. ", inner + 1) - inner));
  return std::ranges::count(known, extension) > 0 ? inner : dot;
}

}  // namespace

std::string_view clutter_in(std::string_view path) {
  constexpr std::array names{"__MACOSX",      "CMakeFiles", "node_modules", "__pycache__",
                             "site-packages", "venv",       "Thumbs.db",    "desktop.ini"};
  for (std::size_t start = 0, end = 0; end < path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    const std::string_view part = path.substr(start, end - start);
    const bool hidden = part.starts_with('.') && part != "." && part != "..";
    if (hidden || std::ranges::count(names, part) > 0) return path.substr(0, end);
  }
  return {};
}

bool escapes(std::string_view path) {
  const bool has_drive = path.size() > 2 && path.substr(1, 2) == ":/";
  return path.starts_with('/') || has_drive || std::ranges::count(split(path, '/'), "..") > 0;
}

std::string extension_of(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::string_view rest = name.substr(extension_start(name));
  return to_lower(rest.substr(0, rest.find_first_of("-. ", 1)));
}

std::string stem_of(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::size_t suffix = archive_suffix(name);
  return std::string(name.substr(0, suffix > 0 ? name.size() - suffix : extension_start(name)));
}

std::string original_stem(std::string_view path) {
  std::string stem = to_lower(stem_of(path));
  while (!stem.empty()) {
    const bool bracketed = stem.ends_with(')');
    const std::size_t end = stem.size() - (bracketed ? 1 : 0);
    const std::size_t mark = std::string_view(stem).substr(0, end).find_last_not_of("0123456789");
    if (mark == stem.npos || mark + 1 == end || stem[mark] != (bracketed ? '(' : '-')) break;
    stem = std::string(trim(stem.substr(0, mark)));
  }
  return stem;
}

bool may_be_work(std::string_view path) {
  return extension_of(path) == ".cu" || archive_suffix(path) > 0 || compile::is_notebook(path);
}

bool is_later_copy(std::string_view name, std::string_view other) {
  return original_stem(name) == original_stem(other) && extension_of(name) == extension_of(other) &&
         std::pair(file_name(name).size(), file_name(name)) >
             std::pair(file_name(other).size(), file_name(other));
}

std::string file_name_for(std::string_view id) {
  std::string name = valid_utf8(id.substr(0, 100));
  const auto unsafe = [](unsigned char c) {
    return c < ' ' || std::string_view("/\\:*?\"<>|").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(name, unsafe, '_');
  if (name.empty() || name[0] == '.') name.insert(0, "_");
  return name == id ? name : name + '-' + sha256(id).substr(0, 8);
}

std::string Budget::admit(const Entry& entry, bool archived) {
  constexpr std::size_t longest_path = 1000;
  constexpr std::size_t longest_name = 240;
  if (escapes(entry.path)) throw InputError("the path {} leads out of it", entry.path);
  if (++entries_ > 10 * most_files)
    throw InputError("it has more than {} entries", 10 * most_files);
  if (!clutter_in(entry.path).empty()) return "a tool's file";
  if (++files_ > most_files) throw InputError("it has more than {} files", most_files);

  if (entry.kind == Entry::Kind::link) {
    const std::string leads_to =
        (fs::path(entry.path).parent_path() / entry.target).lexically_normal();
    if (escapes(leads_to) && (archived || extension_of(entry.path) == ".cu"))
      throw InputError("the link {} leads out of it, to {}", entry.path, entry.target);
    return "a link, which is not followed";
  }
  const bool has_name = fs::path(entry.path).lexically_normal().has_filename() && entry.path != ".";
  if (entry.kind != Entry::Kind::file) return "not a file";
  if (!has_name) throw InputError("'{}' cannot be read as a file", entry.path);
  const auto too_long = [](const std::string& part) { return part.size() > longest_name; };
  if (entry.path.size() > longest_path || std::ranges::any_of(split(entry.path, '/'), too_long))
    throw InputError("the path {}... is too long", valid_utf8(entry.path.substr(0, 40)));
  if (entry.size <= size_limit(entry.path)) return "";
  if (!may_be_work(entry.path)) return too_large;
  throw InputError("{} is larger than {} MiB", entry.path, size_limit(entry.path) >> 20);
}

void Budget::spend(std::uint64_t bytes) {
  if (bytes > most_bytes - bytes_)
    throw InputError("it unpacks to more than {} MiB", most_bytes >> 20);
  bytes_ += bytes;
}

std::uint64_t Budget::size_limit(std::string_view path) {
  return archive_suffix(path) > 0 || compile::is_notebook(path) ? largest_archive : largest_source;
}

}  // namespace overlab::intake
