#pragma once

#include <string>
#include <string_view>

#include "model/trace/call.h"

namespace overlab::import {

/// "cudaMemcpyAsync_ptsz_v7000" is "cudaMemcpyAsync".
std::string without_version(std::string_view name);

struct Meaning {
  CallKind kind = CallKind::other;
  Memory memory = Memory::unknown;  ///< of an allocation or a release
};

/// What a call of the runtime, the driver or HIP does, by its name without a version. Launches and
/// asynchronous copies are not listed: they are known by having operations.
Meaning meaning_of(std::string_view name);

/// "cudaErrorIllegalAddress" for the errors that profiles often hold, else "CUDA error 999".
std::string error_name(int code);

inline constexpr int not_ready_code = 600;

}  // namespace overlab::import
