#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "run/compile/sources.h"

// What can be told of a source without compiling it. Both answers err on the side of "more":
// lines that a false #if would hide are counted.
namespace overlab::compile {

/// Joins continued lines and blanks comments.
std::string without_comments(std::string_view source);

/// The closing quote of a literal that opens at `at`; else `at` itself.
std::size_t end_of_literal(std::string_view code, std::size_t at);

struct Include {
  std::string name;
  bool quoted = false;
};

/// Also the file names in `#define` lines, which an `#include MACRO` may use.
std::vector<Include> includes_of(std::string_view text);

/// Whether the name ends as a header's does.
bool is_header_name(std::string_view name);

/// False only if nvcc's pass for the device would neither make code nor find an error: the files
/// define nothing for the device, include no library that might, call none of the device's own
/// functions, and name a kernel only to launch it.
bool needs_device_pass(const Sources& sources);

}  // namespace overlab::compile
