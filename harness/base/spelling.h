#pragma once

#include <string>
#include <string_view>

// Names as people mistype them. Case, spaces and punctuation never count.
namespace overlab {

/// With no-break spaces, and the full-width characters of East Asian keyboards, as ASCII.
std::string narrow(std::string_view text);

/// Lower case, with no ASCII spaces or punctuation: "SIS User ID" is "sisuserid".
std::string squash(std::string_view text);

/// Whether `typed` can only mean `name`: it is the same, or one letter of a long name is wrong,
/// missing, extra or swapped with the next. A digit is never a slip: q2 is not q3.
bool is_slip_for(std::string_view typed, std::string_view name);

/// Whether `text` is a slip for `name`, or has it among other words: "Ada's write-up, final".
bool mentions(std::string_view text, std::string_view name);

}  // namespace overlab
