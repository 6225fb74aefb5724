#pragma once

#include <string>
#include <string_view>

#include "sim/ptx/decode/function.h"
#include "sim/ptx/decode/instruction.h"

/// The functions that PTX calls and the driver defines.
namespace overlab::ptx {

/// Adds the step of a call of `vprintf`, `malloc`, `free` or `__assertfail`. Throws Unsupported for
/// any other function.
void decode_library_call(Instruction& instruction, std::string_view name, const Transfer& call);

/// The string at a generic address.
std::string read_string(const Step& step, Core& core, u32 lane, u64 address);

/// Appends to the core's output what `printf` would write, and returns how many arguments it used.
int print_formatted(const Step& step, Core& core, u32 lane, u64 format, u64 arguments);

}  // namespace overlab::ptx
