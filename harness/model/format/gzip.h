#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/files.h"

namespace overlab {

std::string gzip(std::string_view bytes);

/// A file's bytes, unpacked if it is gzipped. It uses `inflate`, because `gzread` in zlib 1.3.2
/// reports an early end for a whole file whose size is a multiple of its buffer's.
class Unpacker {
 public:
  /// Throws InputError when the file cannot be read.
  explicit Unpacker(const fs::path& path);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker();

  bool gzipped() const { return gzipped_; }

  /// Fills `into` unless the end comes first, and returns how much of it. Throws InputError for a
  /// damaged gzip file.
  std::size_t read(std::span<char> into);
  /// After the last byte, throws InputError if the gzip data ended early.
  void expect_whole() const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  std::size_t read_raw(void* into, std::size_t size);
  /// Whether `least` bytes of the file wait in `stream_`, once more are read if need be.
  bool has_raw(std::size_t least);
  bool at_gzip_header();

  std::string origin_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string raw_;
  z_stream stream_{};
  bool gzipped_ = false;
  /// Whether a member has begun and not ended; a gzip file is one or more of them.
  bool in_member_ = false;
};

}  // namespace overlab
