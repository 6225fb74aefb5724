#pragma once

#include <string>
#include <string_view>

namespace overlab {

/// Other people's text for a cell or a file name. A tab or a line end becomes a space. Any other
/// control character, and a mark that reorders text, is spelled as its bytes: "%1B".
std::string without_controls(std::string_view text);

}  // namespace overlab
