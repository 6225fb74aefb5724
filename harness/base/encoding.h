#pragma once

#include <string>
#include <string_view>

namespace overlab {

/// A text file as an editor may have saved it (UTF-8, UTF-16 or UTF-32, with or without a
/// byte-order mark; GBK; Windows-1252; CRLF or CR), as UTF-8 with LF line ends and no mark.
std::string decode_text(std::string_view bytes);

}  // namespace overlab
