#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

struct gzFile_s;

namespace overlab {

/// Bytes that are read once, a block at a time: from memory, or from a plain or gzipped file.
class Input {
 public:
  /// `text` must outlive the Input. `origin` names it in messages.
  Input(std::string_view text, std::string_view origin);
  /// Throws InputError when the file cannot be read.
  explicit Input(const fs::path& path);

  const std::string& origin() const { return origin_; }
  bool gzipped() const;
  /// How many bytes were taken.
  std::size_t position() const { return loaded_ - unread_.size(); }

  /// The bytes that come next; empty only at the end. Throws InputError for a damaged gzip file.
  std::string_view peek() {
    if (unread_.empty()) load();
    return unread_;
  }
  /// The same, with at least `least` of them unless the end comes first; at most 64 KiB.
  std::string_view peek(std::size_t least) {
    if (unread_.size() < least) load();
    return unread_;
  }
  /// Takes bytes that `peek` showed.
  void take(std::size_t count) { unread_.remove_prefix(count); }

 private:
  /// Adds to what is unread.
  void load();
  [[noreturn]] void fail(int zlib_status) const;

  std::string origin_;
  std::string block_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_{nullptr, nullptr};
  std::string_view unread_;
  std::size_t loaded_ = 0;
  bool cut_off_ = false;  ///< zlib may say so only once, with the last bytes
};

/// Writes as `write_file` does, and gzips when the name ends in .gz.
void write_file_by_suffix(const fs::path& path, std::string_view bytes);

}  // namespace overlab
