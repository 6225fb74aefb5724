#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace overlab::report {

/// What the reader's terminal can show. The default suits a file or a log.
struct Style {
  bool color = false;
  bool unicode = false;
  int width = 80;
};

/// Colour only on a terminal and without NO_COLOR; block characters only in a UTF-8 locale.
Style detect_style(int fd);

enum class Tone { bold, faint, error, warning, note, good, upload, kernel, download };

std::string paint(std::string_view text, Tone tone, const Style& style);

/// Other people's text, made safe for a terminal: control characters and marks that reorder text
/// are spelled out. Newlines stay, and tabs become spaces.
std::string printable(std::string_view text, const Style& style);

/// The columns that text without control characters takes.
int columns(std::string_view text);

/// Makes `text` printable, on one line, and cuts it to `room` columns.
std::string fit(std::string_view text, int room, const Style& style);

/// Makes `text` printable and breaks it at spaces, for a cursor that is `used` columns into its
/// line. Later lines start with `indent` spaces. There is no final newline.
std::string wrap(std::string_view text, int used, int indent, const Style& style);

/// "84 us", "2.39 ms", "1.84 s".
std::string format_ms(double milliseconds);

/// "512 B", "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace overlab::report
