#include <unwind.h>

#include "capture/record/stack.h"

namespace overlab::record {
namespace {

struct Walk {
  std::span<std::uintptr_t> addresses;
  std::span<std::uintptr_t> tops;
  std::size_t used = 0;
};

_Unwind_Reason_Code take_frame(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (address == 0 || walk.used == walk.addresses.size()) return _URC_END_OF_STACK;
  if (walk.used < walk.tops.size()) walk.tops[walk.used] = _Unwind_GetCFA(context);
  // A return address may belong to the line after the call.
  walk.addresses[walk.used++] = interrupted != 0 ? address : address - 1;
  return _URC_NO_REASON;
}

}  // namespace

std::span<std::uintptr_t> read_stack(std::span<std::uintptr_t> addresses,
                                     std::span<std::uintptr_t> tops) {
  Walk walk{addresses, tops};
  _Unwind_Backtrace(take_frame, &walk);
  return addresses.first(walk.used);
}

}  // namespace overlab::record
