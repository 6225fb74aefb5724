#pragma once

#include <map>
#include <vector>

#include "app/staff/intake/archive.h"

namespace overlab::intake {

/// What the TA pointed at - a folder, an archive or one file - as a list of entries.
class Source {
 public:
  /// An archive's entries are unpacked into `scratch` when fetched. Nothing at `skipped` is listed.
  /// Throws InputError if it cannot be read to its end.
  Source(const fs::path& path, fs::path scratch, const fs::path& skipped, std::string encoding);

  bool is_archive() const { return !archive_.empty(); }
  const std::vector<Entry>& entries() const { return entries_; }
  /// The folder of an earlier `grade`'s results that the entry lies in, with its slash; or empty.
  /// It holds everyone's sources, and is nobody's work.
  std::string_view results_around(const Entry& entry) const;

  /// Puts these entries' bytes at `place_of`, in one pass. Returns why, for those that failed.
  std::map<std::size_t, std::string> fetch(std::vector<std::size_t> wanted) const;
  fs::path place_of(std::size_t entry) const;

 private:
  void list_folder(const fs::path& folder, const std::string& prefix, const fs::path& skipped);
  void find_results();

  fs::path archive_;
  fs::path scratch_;
  std::string encoding_;  ///< of names that are not UTF-8
  std::vector<Entry> entries_;
  std::vector<std::string> results_;
  std::vector<std::string> places_;  ///< of a folder's entries, whose names may not be UTF-8
};

}  // namespace overlab::intake
