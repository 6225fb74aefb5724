#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace overlab::ptx {

/// All of the fatbin that starts at `start`, which is what a program's `__fatBinC_Wrapper_t` points
/// at. Empty if no fatbin starts there.
std::string_view fatbin_at(const void* start);

/// The PTX in one fatbin, or in several laid end to end as in the section `__nv_relfatbin`. Each
/// gives at most one text, that of its oldest architecture, and one with only machine code gives
/// none. Throws InputError.
std::vector<std::string> read_fatbins(std::string_view bytes);

}  // namespace overlab::ptx
