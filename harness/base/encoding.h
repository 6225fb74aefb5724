#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

// Text is UTF-8, or Unicode with a byte-order mark, or in an encoding that the user names. No other
// is guessed at. In any other text, each byte that is not ASCII is *unread*: a private-use
// character stands for it, so that names stay distinct and can be written back as they came.
namespace overlab {

bool is_unicode(std::string_view bytes);

/// As UTF-8, with no mark. `encoding` is for bytes that are not Unicode. Throws InputError if iconv
/// does not know it.
std::string to_utf8(std::string_view bytes, const std::string& encoding = "");

/// Throws that error before any bytes need it.
void check_encoding(const std::string& encoding);

/// As `to_utf8`, for a file, whose lines come to end in LF.
std::string decode_text(std::string_view bytes, const std::string& encoding = "");

/// The byte that the character stands for, if it is unread.
std::optional<unsigned char> unread_byte(Character character);
bool has_unread(std::string_view text);

}  // namespace overlab
