#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlab::sheet {

/// A person's name without case, spaces, punctuation or accents, whether composed or decomposed.
std::string name_key(std::string_view name);

/// The keys of the name as written, and turned at each space: "Example, Ada" is also "Ada Example".
std::vector<std::string> spellings(const std::string& name);

}  // namespace overlab::sheet
