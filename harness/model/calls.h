#pragma once

#include <string_view>

#include "model/trace/trace.h"

// Questions about a trace's calls.
namespace overlab::model {

/// Whether the function's name has this part, such as "Async".
bool is_named(const Trace& trace, const Call& call, std::string_view part);

/// The calls that last allocated a byte, and that have freed it since. Either may be null.
struct Lifetime {
  const Call* allocation = nullptr;
  const Call* release = nullptr;
};

/// As it stood when call `before` began.
Lifetime lifetime_of(const Trace& trace, Id before, std::uint64_t address);

}  // namespace overlab::model
