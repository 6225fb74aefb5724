#include "report/style.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/environment.h"
#include "base/text.h"

namespace overlab::report {
namespace {

bool utf8_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = to_lower(environment_value(name));
    if (locale.empty()) continue;
    return locale.find("utf-8") != locale.npos || locale.find("utf8") != locale.npos;
  }
  return false;
}

/// Calls `visit(code point, its bytes)`.
void each_character(std::string_view bytes, auto visit) {
  const std::string valid = valid_utf8(bytes);
  for (std::string_view rest = valid; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest[0]);
    const int size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    char32_t code = size == 1 ? lead : lead & (0x7F >> size);
    for (const char next : rest.substr(1, size - 1)) code = code << 6 | (next & 0x3F);
    visit(code, rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

bool within(char32_t code, char32_t first, char32_t last) { return first <= code && code <= last; }

bool is_control(char32_t code) {
  return code < ' ' || within(code, 0x7F, 0x9F) || within(code, 0x2028, 0x202E) ||
         within(code, 0x2066, 0x2069);
}

int width_of(char32_t code) {
  if (within(code, 0x300, 0x36F) || within(code, 0x200B, 0x200F) || code == 0xFEFF) return 0;
  const bool wide = within(code, 0x1100, 0x115F) || within(code, 0x2E80, 0xA4CF) ||
                    within(code, 0xAC00, 0xD7A3) || within(code, 0xF900, 0xFAFF) ||
                    within(code, 0xFF00, 0xFF60) || within(code, 0x1F300, 0x3FFFF);
  return wide ? 2 : 1;
}

/// The longest start of `text` that fits in `room` columns.
std::string_view head_that_fits(std::string_view text, int room) {
  std::size_t size = 0;
  each_character(text.substr(0, 4 * std::max(room, 0)), [&](char32_t code, std::string_view bytes) {
    room -= width_of(code);
    if (room >= 0) size += bytes.size();
  });
  return text.substr(0, size);
}

}  // namespace

Style detect_style(int fd) {
  Style style{.unicode = utf8_locale()};
  if (::isatty(fd) == 0) return style;
  style.color = environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    style.width = std::clamp<int>(size.ws_col, 50, 100);
  }
  return style;
}

std::string paint(std::string_view text, Tone tone, const Style& style) {
  constexpr std::string_view codes[] = {"1", "2", "1;31", "1;33", "1;36", "1;32", "34", "33", "36"};
  if (!style.color || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<int>(tone)], text);
}

std::string printable(std::string_view text, const Style& style) {
  std::string safe;
  char32_t previous = 0;
  each_character(text, [&](char32_t code, std::string_view bytes) {
    if (code == '\n') {
      if (previous != '\r') safe += '\n';
    } else if (code == '\r') {
      safe += '\n';
    } else if (code == '\t') {
      safe += "    ";
    } else if (is_control(code)) {
      safe += fmt::format("<U+{:04X}>", static_cast<unsigned>(code));
    } else if (code < 0x80 || style.unicode) {
      safe += bytes;
    } else {
      safe += within(code, 0x2018, 0x2019) ? '\'' : within(code, 0x2010, 0x2015) ? '-' : '?';
    }
    previous = code;
  });
  return safe;
}

int columns(std::string_view text) {
  int count = 0;
  each_character(text, [&](char32_t code, std::string_view) { count += width_of(code); });
  return count;
}

std::string fit(std::string_view text, int room, const Style& style) {
  std::string line = printable(text, style);
  std::ranges::replace(line, '\n', ' ');
  if (columns(line) <= room) return line;
  return std::string(head_that_fits(line, room - 3)) + "...";
}

std::string wrap(std::string_view text, int used, int indent, const Style& style) {
  std::string wrapped;
  const auto new_line = [&] {
    wrapped += '\n' + std::string(indent, ' ');
    used = indent;
  };
  bool first_line = true;
  for (const std::string& line : split(printable(text, style), '\n')) {
    if (!std::exchange(first_line, false)) new_line();
    bool first_word = true;
    for (const std::string& word : split(line, ' ')) {
      // A word longer than a line stays whole, so that a path can still be copied.
      const int width = columns(word);
      if (!std::exchange(first_word, false)) {
        if (used + 1 + width > style.width) {
          new_line();
        } else {
          wrapped += ' ';
          ++used;
        }
      }
      wrapped += word;
      used += width;
    }
  }
  return wrapped;
}

std::string format_ms(double milliseconds) {
  const auto three_digits = [](double value, std::string_view unit) {
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
  };
  if (milliseconds == 0) return "0 ms";
  if (milliseconds < 0.0995) {
    return fmt::format("{:.{}f} us", milliseconds * 1000, milliseconds < 0.00995 ? 1 : 0);
  }
  return milliseconds < 999.5 ? three_digits(milliseconds, "ms")
                              : three_digits(milliseconds / 1000, "s");
}

}  // namespace overlab::report
