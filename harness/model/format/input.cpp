#include "model/format/input.h"

#include <cstring>

#include "model/format/gzip.h"

namespace overlab {
namespace {

constexpr std::size_t block_size = 1 << 18;

}  // namespace

Input::Input(std::string_view text, std::string_view origin)
    : origin_(origin), unread_(text), loaded_(text.size()) {}

Input::Input(const fs::path& path)
    : origin_(path.string()), file_(std::make_unique<Unpacker>(path)), block_(block_size, '\0') {}

Input::~Input() = default;

bool Input::gzipped() const { return file_ && file_->gzipped(); }

void Input::load() {
  if (!file_) return;
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(block_.data(), unread_.data(), kept);
  unread_ = {block_.data(), kept};
  const std::size_t count = file_->read(std::span(block_).subspan(kept));
  unread_ = {block_.data(), kept + count};
  loaded_ += count;
  if (unread_.empty()) file_->expect_whole();
}

void write_file_by_suffix(const fs::path& path, std::string_view bytes) {
  if (path.extension() == ".gz") {
    write_file(path, gzip(bytes));
  } else {
    write_file(path, bytes);
  }
}

}  // namespace overlab
