#pragma once

#include <cstdint>
#include <string>

namespace overlab::cli {

enum class Output : std::uint8_t { html, perfetto, trace, zip };

/// Throws InputError unless this kind of output may be written to `path`, which may be empty.
/// Someone who takes `option` for a flag gives it their solution, or their profile, by accident.
void check_output(std::string_view option, Output kind, const std::string& path);

}  // namespace overlab::cli
