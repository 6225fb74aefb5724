#include "capture/record/sites.h"

#include <algorithm>
#include <array>

#include "capture/record/stack.h"

namespace overlab::record {
namespace {

constexpr std::size_t deepest = 96;
constexpr std::size_t most_at_one_depth = 64;

#if defined(__x86_64__)
constexpr bool calls_push_return_address = true;
#else
constexpr bool calls_push_return_address = false;
#endif

}  // namespace

// Innermost first: each address that agrees fixes the size of the frame that holds the next, so
// every place that is read is in the live stack.
[[gnu::no_sanitize_address]] bool Sites::still_holds(const Known& known) {
  for (const Slot& slot : known.slots) {
    if (*slot.place != slot.value) return false;
  }
  return true;
}

[[gnu::noinline, gnu::no_sanitize_address]] Id Sites::current(Rows& rows) {
  const void* depth = __builtin_frame_address(0);
  std::vector<Known>& candidates = known_[depth];
  const auto found = std::find_if(candidates.begin(), candidates.end(), still_holds);
  if (found != candidates.end()) {
    std::rotate(candidates.begin(), found, found + 1);
    return candidates.front().site;
  }

  std::array<std::uintptr_t, deepest> addresses;
  std::array<std::uintptr_t, deepest> tops;
  const auto stack = read_stack(addresses, tops);
  Known known{.site = rows.site(stack)};
  if (!calls_push_return_address) return known.site;
  std::uintptr_t below = address_of(depth);
  for (std::size_t index = 0; index < stack.size(); ++index) {
    if (known.slots.empty() && tops[index] <= below) continue;  // this function and its callees
    // A signal's frame or a second stack lies elsewhere.
    constexpr std::uintptr_t largest_frame = 8 << 20;
    if (tops[index] - below > largest_frame) return known.site;
    below = tops[index];
    const auto* place = reinterpret_cast<const std::uintptr_t*>(tops[index]) - 1;
    if (*place != stack[index] + 1) return known.site;
    known.slots.push_back({place, *place});
  }
  if (known.slots.empty()) return known.site;
  if (candidates.size() == most_at_one_depth) candidates.pop_back();
  return candidates.insert(candidates.begin(), std::move(known))->site;
}

}  // namespace overlab::record
