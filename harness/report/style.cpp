#include "report/style.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "base/controls.h"
#include "base/encoding.h"
#include "base/environment.h"
#include "base/text.h"

namespace overlab::report {
namespace {

bool utf8_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = to_lower(environment_value(name));
    if (locale.empty()) continue;
    return contains(locale, "utf-8") || contains(locale, "utf8");
  }
  return false;
}

int width_of(Character c) { return utf8proc_charwidth(static_cast<utf8proc_int32_t>(c.code)); }

/// For a terminal that shows only ASCII.
char nearest_ascii(Character c) {
  if (c.within(U'\u2018', U'\u2019')) return '\'';
  return c.within(U'\u2010', U'\u2015') ? '-' : '?';
}

/// The longest start of `text` that fits in `room` columns.
std::string_view head_that_fits(std::string_view text, int room) {
  std::size_t size = 0;
  each_character(text, [&](Character c) {
    room -= width_of(c);
    if (room >= 0) size += c.bytes.size();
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
  each_character(valid_utf8(text), [&](Character c) {
    if (c.code == '\n') {
      if (previous != '\r') safe += '\n';
    } else if (c.code == '\r') {
      safe += '\n';
    } else if (c.code == '\t') {
      safe += "    ";
    } else if (is_control(c)) {
      safe += fmt::format("<U+{:04X}>", static_cast<unsigned>(c.code));
    } else if (c.code >= 0x80 && !style.unicode) {
      safe += nearest_ascii(c);
    } else {
      safe += unread_byte(c) ? "\uFFFD" : c.bytes;
    }
    previous = c.code;
  });
  return safe;
}

int columns(std::string_view text) {
  int count = 0;
  each_character(text, [&](Character c) { count += width_of(c); });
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

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::string_view units[] = {"B", "KiB", "MiB", "GiB"};
  double amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < std::size(units); ++unit) amount /= 1024;
  return fmt::format("{:.{}g} {}", amount, amount < 999.5 ? 3 : 4, units[unit]);
}

}  // namespace overlab::report
