#include "model/calls.h"

namespace overlab::model {

bool is_named(const Trace& trace, const Call& call, std::string_view part) {
  return trace.name(call.name).find(part) != std::string_view::npos;
}

Lifetime lifetime_of(const Trace& trace, Id before, std::uint64_t address) {
  Lifetime found;
  for (Id id = before; id-- > 0 && found.allocation == nullptr;) {
    const Call& call = trace.calls[id];
    if (call.outcome != Outcome::ok || address - call.address >= call.size) continue;
    if (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async) {
      found.allocation = &call;
    }
    const bool frees = call.kind == CallKind::release || call.kind == CallKind::release_async;
    if (frees && found.release == nullptr) found.release = &call;
  }
  return found;
}

}  // namespace overlab::model
