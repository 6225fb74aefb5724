#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

struct archive;

// A small face on libarchive. It never writes an entry to disk, so no name in an archive can
// decide where anything goes.
namespace overlab::intake {

/// Something in an archive or a folder.
struct Entry {
  enum class Kind : std::uint8_t { file, folder, link, special };

  std::string path;  ///< UTF-8, with forward slashes; not yet checked for escapes
  Kind kind = Kind::file;
  std::uint64_t size = 0;  ///< as the archive claims
  std::string target;      ///< a link's, relative to the link's folder
};

class ArchiveReader {
 public:
  /// This and the rest throw InputError with libarchive's words. `encoding` is for names that are
  /// not UTF-8: a zip from Windows does not say what they are.
  explicit ArchiveReader(const fs::path& path, std::string encoding = "");

  std::optional<Entry> next();
  /// The entry's bytes; nothing if there turn out to be more than `limit`.
  std::optional<std::string> read(std::uint64_t limit);

 private:
  [[noreturn]] void fail() const;

  std::string encoding_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

/// Builds a zip beside its place and moves it there when finished. Throws MachineError.
class ZipWriter {
 public:
  explicit ZipWriter(fs::path path);
  ~ZipWriter();

  void add(const std::string& name, std::string_view bytes, bool executable = false);
  void finish();

 private:
  void expect(bool worked) const;

  fs::path path_;
  fs::path draft_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

/// The length of a name's ".zip", ".tar.gz" or the like; 0 if it has none.
std::size_t archive_suffix(std::string_view name);

}  // namespace overlab::intake
