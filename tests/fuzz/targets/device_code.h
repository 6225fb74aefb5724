#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlab::fuzz {

/// Reads the text, decodes every kernel, and runs each on a small grid.
void read_ptx(std::string_view bytes);
void read_fatbin(std::string_view bytes);

std::vector<std::string> ptx_seeds();
std::vector<std::string> fatbin_seeds();

}  // namespace overlab::fuzz
