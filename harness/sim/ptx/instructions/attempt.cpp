#include "sim/ptx/instructions/attempt.h"

#include "base/text.h"
#include "sim/ptx/instructions/addresses.h"

namespace overlab::ptx {

std::byte* Attempt::in_global() const {
  View* view = core.memory.find(address, bytes, step.hint);
  if (view == nullptr) fail_unallocated();
  if (access != Access::read && !view->writable) {
    fail(Failure::Kind::out_of_bounds, " that is read-only");
  }
  core.memory.mark(*view, access, address, bytes);
  return view->bytes + (address - view->address);
}

std::byte* Attempt::on_chip(Space space) const {
  const u64 offset = address - window_of(space);
  const auto within = [&](const std::byte* start, u64 size, const char* what) {
    if (offset >= size || bytes > size - offset) fail_outside(offset, size, what);
    return const_cast<std::byte*>(start) + offset;
  };
  if (space == Space::shared) return within(core.shared.data(), core.shared.size(), "the block's ");
  if (space == Space::local) {
    return within(core.warp->local(lane), core.frame->stack_end, "the thread's ");
  }
  if (access != Access::read) fail(Failure::Kind::out_of_bounds, " that is read-only");
  const std::span<const std::byte> parameters = core.grid.launch.parameters;
  return within(parameters.data(), parameters.size(), "the kernel's ");
}

void Attempt::fail(Failure::Kind kind, const std::string& why) const {
  constexpr std::array<const char*, 3> verbs = {"reads ", "writes ", "atomically updates "};
  constexpr std::array<const char*, 6> spaces = {"",       "global", "constant",
                                                 "shared", "local",  "parameter"};
  const Space space = space_of(address);
  const Space named = step.space == Space::constant ? step.space : space;
  Failure failure = {kind, verbs[static_cast<std::size_t>(access)] + count_of(bytes, "byte") +
                               " of " + spaces[static_cast<std::size_t>(named)] + " memory" + why};
  failure.address = address - window_of(space);
  failure.size = bytes;
  failure.access = access;
  failure.in_shared_memory = space == Space::shared;
  if (space == Space::global) failure.allocation = core.grid.allocation_near(address);
  core.fail(std::move(failure), step, lane);
}

void Attempt::fail_misaligned() const {
  fail(Failure::Kind::misaligned,
       " at an address that is not a multiple of " + std::to_string(bytes));
}

void Attempt::fail_outside(s64 offset, u64 size, const char* what) const {
  const u64 distance = offset < 0 ? -static_cast<u64>(offset) : offset;
  const std::string where = offset < 0        ? count_of(distance, "byte") + " before the start"
                            : distance < size ? "running over the end"
                            : distance == size
                                ? "just past the end"
                                : count_of(distance - size, "byte") + " past the end";
  fail(Failure::Kind::out_of_bounds, ", " + where + " of " + what + count_of(size, "byte"));
}

void Attempt::fail_unallocated() const {
  if (address < 1 << 20) fail(Failure::Kind::out_of_bounds, " through a null pointer");
  // No index puts an access this far off, so the pointer itself is wrong.
  constexpr u64 far = u64{1} << 36;
  const std::optional<Allocation> near = core.grid.allocation_near(address);
  if (!near || address - near->address + far > near->size + 2 * far) {
    fail(Failure::Kind::out_of_bounds, " through a pointer that is not to device memory");
  }
  fail_outside(address - near->address, near->size, "an allocation of ");
}

}  // namespace overlab::ptx
