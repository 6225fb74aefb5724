#include "base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace overlab {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

std::optional<std::string> convert(std::string_view bytes, const char* encoding) {
  const iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string text(bytes.size() * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";

  // With no mark, UTF-16 shows in its ASCII: every second byte is zero.
  std::size_t zeros[2] = {};
  for (std::size_t i = 0; i < bytes.size(); ++i) zeros[i % 2] += bytes[i] == '\0';
  if (std::max(zeros[0], zeros[1]) <= bytes.size() / 8) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

/// In Western text an accented letter stands among ASCII; Chinese has high bytes side by side.
bool looks_double_byte(std::string_view bytes) {
  const auto high = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  std::size_t paired = 0;
  for (std::size_t i = 1; i < bytes.size(); ++i) paired += high(bytes[i - 1]) && high(bytes[i]);
  return 3 * paired >= static_cast<std::size_t>(std::ranges::count_if(bytes, high));
}

std::string to_utf8(std::string_view bytes) {
  if (const char* wide = wide_encoding(bytes)) {
    if (auto text = convert(bytes, wide)) return *text;
  }
  std::string repaired = valid_utf8(bytes);
  if (repaired == bytes || bytes.starts_with(utf8_mark)) return repaired;
  if (looks_double_byte(bytes)) {
    if (auto text = convert(bytes, "GB18030")) return *text;
  }
  return convert(bytes, "CP1252").value_or(repaired);
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const std::string decoded = to_utf8(bytes);
  std::string text;
  text.reserve(decoded.size());
  for (std::size_t i = decoded.starts_with(utf8_mark) ? utf8_mark.size() : 0; i < decoded.size();
       ++i) {
    if (decoded[i] != '\r') {
      text += decoded[i];
    } else if (decoded[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

}  // namespace overlab
