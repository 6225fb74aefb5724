#include "app/staff/intake/source.h"

#include <algorithm>
#include <set>

#include "app/staff/intake/rules.h"
#include "base/encoding.h"
#include "base/error.h"

namespace overlab::intake {

Source::Source(const fs::path& path, fs::path scratch, const fs::path& skipped,
               std::string encoding)
    : scratch_(std::move(scratch)), encoding_(std::move(encoding)) {
  if (!fs::exists(path)) throw InputError("there is no file or folder {}", path);
  if (fs::is_directory(path)) {
    list_folder(path, "", skipped);
  } else if (may_be_work(path.string()) && archive_suffix(path.string()) == 0) {
    entries_ = {
        {.path = to_utf8(path.filename().string(), encoding_), .size = fs::file_size(path)}};
    places_ = {path};
  } else {
    archive_ = path;
    try {
      ArchiveReader reader(path, encoding_);
      while (auto entry = reader.next()) entries_.push_back(std::move(*entry));
    } catch (const InputError& error) {
      throw InputError("{} is not an archive of submissions, or is cut off ({}); download it again",
                       path, error.what());
    }
  }
  find_results();
}

void Source::find_results() {
  std::set<std::string> with_rubrics;
  for (const Entry& entry : entries_) {
    const std::size_t at = entry.path.find("/rubrics/");
    if (at != entry.path.npos) with_rubrics.insert(entry.path.substr(0, at + 1));
  }
  for (const std::string& folder : with_rubrics) {
    const auto is_a_result = [&](const Entry& entry) {
      return entry.path.starts_with(folder + "results/") && entry.path.ends_with("/result.json");
    };
    const auto is_other_work = [&](const Entry& entry) {
      return extension_of(entry.path) == ".cu" && entry.path.starts_with(folder) &&
             !entry.path.starts_with(folder + "results/");
    };
    if (std::ranges::any_of(entries_, is_a_result) &&
        std::ranges::none_of(entries_, is_other_work)) {
      results_.push_back(folder);
    }
  }
}

std::string_view Source::results_around(const Entry& entry) const {
  const auto found = std::ranges::find_if(
      results_, [&](const std::string& folder) { return (entry.path + '/').starts_with(folder); });
  return found == results_.end() ? std::string_view() : *found;
}

void Source::list_folder(const fs::path& folder, const std::string& prefix,
                         const fs::path& skipped) {
  std::error_code error;
  std::vector<fs::path> children(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error && prefix.empty()) throw InputError("cannot read {}: {}", folder, error.message());
  if (error) {  // as a file, so that reading it fails where its owner is known
    entries_.back().kind = Entry::Kind::file;
    entries_.back().path += "/";
  }
  std::ranges::sort(children);
  for (const fs::path& child : children) {
    Entry entry{.path = prefix + to_utf8(child.filename().string(), encoding_),
                .kind = Entry::Kind::special};
    const fs::file_status status = fs::symlink_status(child, error);
    if (fs::is_symlink(status)) {
      entry.kind = Entry::Kind::link;
      entry.target = to_utf8(fs::read_symlink(child, error).string(), encoding_);
    } else if (fs::is_regular_file(status)) {
      entry.kind = Entry::Kind::file;
      entry.size = fs::file_size(child, error);
    } else if (fs::is_directory(status)) {
      if (fs::equivalent(child, skipped, error)) continue;
      if (clutter_in(entry.path).empty()) entry.kind = Entry::Kind::folder;
    }
    entries_.push_back(entry);
    places_.push_back(child);
    if (entry.kind == Entry::Kind::folder) list_folder(child, entry.path + '/', skipped);
  }
}

std::map<std::size_t, std::string> Source::fetch(std::vector<std::size_t> wanted) const {
  std::map<std::size_t, std::string> failures;
  if (!is_archive()) return failures;
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());

  std::optional<ArchiveReader> reader;
  std::size_t next = 0;
  for (std::size_t index : wanted) {
    try {
      if (!reader) reader.emplace(archive_);
      for (; next <= index; ++next) reader->next();
      const Entry& entry = entries_[index];
      const auto bytes = reader->read(entry.size);
      if (!bytes) throw InputError("it is larger than the archive says");
      write_file(place_of(index), *bytes);
    } catch (const InputError& error) {
      failures[index] = error.what();
      reader.reset();  // it may not go on after an error, and the other entries may be whole
      next = 0;
    }
  }
  return failures;
}

fs::path Source::place_of(std::size_t entry) const {
  return is_archive() ? scratch_ / std::to_string(entry) : fs::path(places_[entry]);
}

}  // namespace overlab::intake
