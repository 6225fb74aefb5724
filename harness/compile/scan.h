#pragma once

#include <string>
#include <string_view>
#include <vector>

// What can be told of a source without compiling it. Both answers err on the side of "more":
// lines that a false #if would hide are counted.
namespace overlab::compile {

struct Include {
  std::string name;
  bool quoted = false;
};

/// Also the file names in `#define` lines, which an `#include MACRO` may use.
std::vector<Include> includes_of(std::string_view text);

/// Whether the name ends as a header's does.
bool is_header_name(std::string_view name);

/// False only if the text defines no kernel, device function or device variable, and includes no
/// library that might. `own_headers` are the file names of includes that are scanned in turn.
bool may_have_device_code(std::string_view text, const std::vector<std::string>& own_headers);

}  // namespace overlab::compile
