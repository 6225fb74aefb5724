#include "base/controls.h"

#include <fmt/core.h>

#include "base/encoding.h"

namespace overlab {

bool is_control(Character c) {
  return c.code < ' ' || c.within(0x7F, 0x9F) || c.within(0x2028, 0x202E) ||
         c.within(0x2066, 0x2069);
}

std::string without_controls(std::string_view text, UnreadBytes unread) {
  std::string safe;
  const auto spell = [&](unsigned char byte) { safe += fmt::format("%{:02X}", byte); };
  each_character(valid_utf8(text), [&](Character c) {
    const std::optional<unsigned char> byte = unread_byte(c);
    if (byte && unread == UnreadBytes::restored) {
      safe += static_cast<char>(*byte);
    } else if (byte) {
      spell(*byte);
    } else if (contains("\t\n\r", c.bytes)) {
      safe += ' ';
    } else if (is_control(c)) {
      for (const char part : c.bytes) spell(part);
    } else {
      safe += c.bytes;
    }
  });
  return safe;
}

}  // namespace overlab
