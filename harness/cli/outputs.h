#pragma once

#include <string>

namespace overlab::cli {

/// Throws InputError unless a report or a trace may be written to `path`, which may be empty.
/// Someone who takes `option` for a flag gives it their solution, or the next option, by accident.
void check_output(std::string_view option, const std::string& path);

}  // namespace overlab::cli
