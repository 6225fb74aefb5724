// NVIDIA does not document the format. A fatbin is a header and then entries, each a header and a
// payload: machine code for one architecture, or PTX, which may be compressed.
#include "sim/ptx/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>
#include <optional>

#include "base/error.h"

namespace overlab::ptx {
namespace {

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint32_t ptx_version;
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t text_size;
};

constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t lz4_best_ratio = 255;
constexpr std::uint64_t largest_text = 256 << 20;

[[noreturn]] void damaged() { throw InputError("the program's device code is damaged"); }

/// Removes and returns the first `size` bytes.
std::string_view take_bytes(std::string_view& bytes, std::uint64_t size) {
  if (size > bytes.size()) damaged();
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <class Header>
Header take_header(std::string_view& bytes) {
  Header header;
  if (bytes.size() < sizeof header) damaged();
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.header_size < sizeof header) damaged();
  take_bytes(bytes, header.header_size);
  return header;
}

std::string decompress(const EntryHeader& entry, std::string_view payload) {
  if (entry.text_size > largest_text) {
    throw InputError("a source file of the program has more than 256 MiB of PTX");
  }
  const std::string_view packed = take_bytes(payload, entry.compressed_size);
  if (packed.size() > largest_text) damaged();
  // Memory is taken only for a size that the payload bears out.
  const bool zstd = (entry.flags & zstd_flag) != 0;
  const std::uint64_t most = zstd ? ZSTD_getFrameContentSize(packed.data(), packed.size())
                                  : packed.size() * lz4_best_ratio;
  if (most == ZSTD_CONTENTSIZE_ERROR || entry.text_size > most) damaged();
  std::string text(entry.text_size, '\0');
  const std::size_t size =
      zstd ? ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size())
           : LZ4_decompress_safe(packed.data(), text.data(), packed.size(), text.size());
  if (size != text.size()) damaged();
  return text;
}

std::optional<std::string> oldest_ptx(std::string_view entries) {
  std::optional<EntryHeader> oldest;
  std::string_view payload;
  while (!entries.empty()) {
    const auto entry = take_header<EntryHeader>(entries);
    const std::string_view bytes = take_bytes(entries, entry.padded_size);
    if (entry.kind == ptx_entry && (!oldest || entry.architecture < oldest->architecture)) {
      oldest = entry;
      payload = bytes;
    }
  }
  if (!oldest) return std::nullopt;
  const bool compressed = (oldest->flags & (lz4_flag | zstd_flag)) != 0;
  std::string text = compressed ? decompress(*oldest, payload) : std::string(payload);
  text.resize(std::strlen(text.c_str()));
  return text;
}

}  // namespace

std::string_view fatbin_at(const void* start) {
  FatbinHeader header;
  std::memcpy(&header, start, sizeof header);
  if (header.magic != fatbin_magic) return {};
  return {static_cast<const char*>(start), header.header_size + header.entries_size};
}

std::vector<std::string> read_fatbins(std::string_view bytes) {
  std::vector<std::string> texts;
  while (!bytes.empty()) {
    if (bytes.front() == '\0') {  // a linker's padding
      bytes.remove_prefix(1);
      continue;
    }
    const auto header = take_header<FatbinHeader>(bytes);
    if (header.magic != fatbin_magic) damaged();
    if (auto text = oldest_ptx(take_bytes(bytes, header.entries_size))) {
      texts.push_back(std::move(*text));
    }
  }
  return texts;
}

}  // namespace overlab::ptx
