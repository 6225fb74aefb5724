#include "model/format/input.h"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace overlab {
namespace {

constexpr std::size_t block_size = 1 << 18;
constexpr unsigned zlib_buffer_size = 1 << 16;

std::string gzip(std::string_view bytes) {
  // The best level would take longer on a big trace than recording it did.
  const int level = bytes.size() < (4 << 20) ? Z_BEST_COMPRESSION : Z_BEST_SPEED;
  constexpr int window_with_gzip_header = 15 + 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, window_with_gzip_header, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw MachineError("cannot start zlib");
  }
  std::string packed;
  std::string block(block_size, '\0');
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
      stream.avail_in = std::min(bytes.size(), block_size);
      bytes.remove_prefix(stream.avail_in);
    }
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = deflate(&stream, bytes.empty() ? Z_FINISH : Z_NO_FLUSH);
    packed.append(block.data(), block.size() - stream.avail_out);
  }
  deflateEnd(&stream);
  return packed;
}

}  // namespace

Input::Input(std::string_view text, std::string_view origin)
    : origin_(origin), unread_(text), loaded_(text.size()) {}

Input::Input(const fs::path& path)
    : origin_(path.string()),
      block_(block_size, '\0'),
      file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) fail(Z_ERRNO);
  gzbuffer(file_.get(), zlib_buffer_size);
}

bool Input::gzipped() const { return file_ && gzdirect(file_.get()) == 0; }

void Input::load() {
  if (!file_) return;
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(block_.data(), unread_.data(), kept);
  const int count = gzread(file_.get(), block_.data() + kept, block_.size() - kept);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (count < 0) fail(status);
  unread_ = {block_.data(), kept + count};
  loaded_ += count;
  // zlib 1.3.2 reports an early end for a whole file that ends where its buffer does. If such a
  // file is cut off after all, the reader of what it holds says so.
  cut_off_ |= status == Z_BUF_ERROR && gzoffset(file_.get()) % zlib_buffer_size != 0;
  if (unread_.empty() && cut_off_) fail(Z_BUF_ERROR);
}

void Input::fail(int status) const {
  if (status == Z_MEM_ERROR) throw MachineError("zlib is out of memory");
  if (status == Z_ERRNO)
    throw InputError(fmt::format("cannot read {}: {}", origin_, std::strerror(errno)));
  const char* fault = status == Z_BUF_ERROR ? "cut off: its gzip data ends early"
                                            : "damaged: its gzip data does not unpack";
  throw InputError(fmt::format("{} is {}; copy or record it again", origin_, fault));
}

void write_file_by_suffix(const fs::path& path, std::string_view bytes) {
  if (path.extension() == ".gz") {
    write_file(path, gzip(bytes));
  } else {
    write_file(path, bytes);
  }
}

}  // namespace overlab
