#include "model/format/gzip.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace overlab {
namespace {

constexpr std::size_t raw_size = 1 << 16;
constexpr int window_with_gzip_header = 15 + 16;

[[noreturn]] void cannot_read(const std::string& origin) {
  throw InputError(fmt::format("cannot read {}: {}", origin, std::strerror(errno)));
}

[[noreturn]] void refuse(const std::string& origin, std::string_view fault) {
  throw InputError(fmt::format("{} is {}; copy or record it again", origin, fault));
}

}  // namespace

std::string gzip(std::string_view bytes) {
  // The best level would take longer on a big trace than recording it did.
  const int level = bytes.size() < (4 << 20) ? Z_BEST_COMPRESSION : Z_BEST_SPEED;
  constexpr std::size_t block_size = 1 << 18;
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

void Unpacker::Closer::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

Unpacker::Unpacker(const fs::path& path) : origin_(path.string()), raw_(raw_size, '\0') {
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) cannot_read(origin_);
  gzipped_ = at_gzip_header();
  if (gzipped_ && inflateInit2(&stream_, window_with_gzip_header) != Z_OK) {
    throw MachineError("cannot start zlib");
  }
}

Unpacker::~Unpacker() {
  if (gzipped_) inflateEnd(&stream_);
}

std::size_t Unpacker::read_raw(void* into, std::size_t size) {
  const std::size_t count = std::fread(into, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) cannot_read(origin_);
  return count;
}

bool Unpacker::has_raw(std::size_t least) {
  if (stream_.avail_in >= least) return true;
  auto* const start = reinterpret_cast<Bytef*>(raw_.data());
  if (stream_.avail_in > 0) std::memmove(start, stream_.next_in, stream_.avail_in);
  stream_.next_in = start;
  stream_.avail_in += read_raw(start + stream_.avail_in, raw_.size() - stream_.avail_in);
  return stream_.avail_in >= least;
}

bool Unpacker::at_gzip_header() {
  return has_raw(2) && stream_.next_in[0] == 0x1f && stream_.next_in[1] == 0x8b;
}

std::size_t Unpacker::read(std::span<char> into) {
  if (!gzipped_) {
    const std::size_t waiting = std::min<std::size_t>(stream_.avail_in, into.size());
    std::memcpy(into.data(), stream_.next_in, waiting);
    stream_.next_in += waiting;
    stream_.avail_in -= waiting;
    return waiting + read_raw(into.data() + waiting, into.size() - waiting);
  }
  stream_.next_out = reinterpret_cast<Bytef*>(into.data());
  stream_.avail_out = into.size();
  while (stream_.avail_out > 0) {
    // Anything else after a member is padding, which gzip ignores too.
    if (!in_member_ && !at_gzip_header()) break;
    in_member_ = true;
    const bool file_ended = !has_raw(1);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR && file_ended) break;
    if (status == Z_MEM_ERROR) throw MachineError("zlib is out of memory");
    if (status == Z_STREAM_END) {
      in_member_ = false;
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      refuse(origin_, "damaged: its gzip data does not unpack");
    }
  }
  return into.size() - stream_.avail_out;
}

void Unpacker::expect_whole() const {
  if (in_member_) refuse(origin_, "cut off: its gzip data ends early");
}

}  // namespace overlab
