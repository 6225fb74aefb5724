#include "base/controls.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace overlab {
namespace {

/// The length in bytes of the control character that `text` starts with; 0 if there is none.
std::size_t control_at(std::string_view text) {
  const auto within = [&](std::string_view first, std::string_view last) {
    const std::string_view start = text.substr(0, first.size());
    return first <= start && start <= last;
  };
  if (static_cast<unsigned char>(text[0]) < ' ' || text[0] == '\x7F') return 1;
  if (within("\xC2\x80", "\xC2\x9F")) return 2;
  const bool reorders =
      within("\xE2\x80\xA8", "\xE2\x80\xAE") || within("\xE2\x81\xA6", "\xE2\x81\xA9");
  return reorders ? 3 : 0;
}

}  // namespace

std::string without_controls(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::size_t length = control_at(rest);
    if (length == 0) {
      safe += rest[0];
    } else if (contains("\t\n\r", rest.substr(0, 1))) {
      safe += ' ';
    } else {
      for (const unsigned char byte : rest.substr(0, length)) safe += fmt::format("%{:02X}", byte);
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace overlab
