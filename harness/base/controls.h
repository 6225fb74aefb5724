#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace overlab {

/// A mark that reorders text counts as one.
bool is_control(Character character);

/// What becomes of a byte that `to_utf8` left unread.
enum class UnreadBytes { spelled, restored };

/// Other people's text for a cell or a file name. A tab or a line end becomes a space. Any other
/// control character is spelled as its bytes: "%1B".
std::string without_controls(std::string_view text, UnreadBytes unread = UnreadBytes::spelled);

}  // namespace overlab
