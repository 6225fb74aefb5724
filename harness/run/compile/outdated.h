#pragma once

#include <string>
#include <string_view>

namespace overlab::compile {

/// What to write instead, if a compile error comes of something that books and courses still use
/// and that CUDA has dropped or never shipped; else empty. `output` is all that the compiler said.
std::string outdated_advice(std::string_view message, std::string_view output);

}  // namespace overlab::compile
