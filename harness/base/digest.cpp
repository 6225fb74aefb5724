#include "base/digest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha2.h>

#include <array>

namespace overlab {

std::string sha256(std::string_view bytes) {
  sha256_ctx state;
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest;
  sha256_init(&state);
  sha256_update(&state, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  sha256_digest(&state, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

Digest& Digest::add(std::string_view text) {
  parts_ += fmt::format("{}:{}", text.size(), text);
  return *this;
}

std::string Digest::str() const { return sha256(parts_).substr(0, 32); }

}  // namespace overlab
