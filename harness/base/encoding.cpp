#include "base/encoding.h"

#include <iconv.h>

#include "base/error.h"

namespace overlab {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr char32_t first_unread = 0xEF00;

std::optional<std::string> convert(std::string bytes, const std::string& encoding) {
  const iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (converter == reinterpret_cast<iconv_t>(-1))
    throw InputError("there is no encoding '{}'; `iconv -l` lists them", encoding);
  std::string text(bytes.size() * 4, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv(converter, nullptr, nullptr, &out, &out_left);  // a letter that awaited an accent
  ::iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  return text.substr(0, text.size() - out_left);
}

/// What a byte-order mark says; empty if there is none.
std::string marked_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  return bytes.starts_with(utf8_mark) ? "UTF-8" : "";
}

bool joins_lines(std::string_view rest) {
  if (!rest.starts_with('\\')) return false;
  const std::size_t next = rest.find_first_not_of(" \t", 1);
  return next == rest.npos || rest[next] == '\r' || rest[next] == '\n';
}

/// In GBK, Big5 and Shift JIS a character can end in a backslash's byte. At the end of a comment it
/// would join the next line to the comment, so there it is unread too.
std::string leave_unread(std::string_view bytes) {
  std::string text;
  bool after_unread = false;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    after_unread = byte >= 0x80 || (after_unread && joins_lines(bytes.substr(at)));
    if (after_unread) {
      text += {'\xEE', static_cast<char>(0xBC + byte / 64), static_cast<char>(0x80 + byte % 64)};
    } else {
      text += bytes[at];
    }
  }
  return text;
}

}  // namespace

bool is_unicode(std::string_view bytes) {
  return !marked_encoding(bytes).empty() || valid_utf8(bytes) == bytes;
}

std::string to_utf8(std::string_view bytes, const std::string& encoding) {
  if (bytes.starts_with(utf8_mark)) return valid_utf8(bytes.substr(utf8_mark.size()));
  const std::string marked = marked_encoding(bytes);
  // UTF-16 with no mark can be valid UTF-8 too, but it is full of zeros.
  if (marked.empty() && is_unicode(bytes) && !contains(bytes, "\0"sv)) return std::string(bytes);
  if (const std::string& name = marked.empty() ? encoding : marked; !name.empty()) {
    if (auto text = convert(std::string(bytes), name)) return *text;
  }
  return valid_utf8(bytes) == bytes ? std::string(bytes) : leave_unread(bytes);
}

void check_encoding(const std::string& encoding) { convert("", encoding); }

std::string decode_text(std::string_view bytes, const std::string& encoding) {
  return replace_all(replace_all(to_utf8(bytes, encoding), "\r\n", "\n"), "\r", "\n");
}

std::optional<unsigned char> unread_byte(Character character) {
  if (!character.within(first_unread, first_unread + 0xFF)) return std::nullopt;
  return character.code - first_unread;
}

bool has_unread(std::string_view text) {
  bool found = false;
  each_character(text, [&](Character c) { found |= unread_byte(c).has_value(); });
  return found;
}

}  // namespace overlab
