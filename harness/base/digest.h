#pragma once

#include <string>
#include <string_view>

namespace overlab {

/// SHA-256 as 64 hex digits. A class shares one compile cache, so a student must not be able to
/// make two sources with one key.
std::string sha256(std::string_view bytes);

/// The digest of a list of texts. Where one ends and the next begins is part of it.
class Digest {
 public:
  Digest& add(std::string_view text);
  /// 32 hex digits.
  std::string str() const;

 private:
  std::string parts_;
};

}  // namespace overlab
