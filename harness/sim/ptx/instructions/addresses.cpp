#include "sim/ptx/instructions/addresses.h"

#include <utility>

#include "base/text.h"

namespace overlab::ptx {
namespace {

bool is_on_chip(Space space) {
  return space == Space::shared || space == Space::local || space == Space::parameter;
}

/// One lane's access.
struct Attempt {
  const Step& step;
  Core& core;
  u32 lane;
  u64 address;
  u32 bytes;
  Access access;

  std::string description() const {
    constexpr std::array<const char*, 3> verbs = {"reads ", "writes ", "atomically updates "};
    constexpr std::array<const char*, 6> spaces = {"",       "global", "constant",
                                                   "shared", "local",  "parameter"};
    const Space space = step.space == Space::constant ? step.space : space_of(address);
    return verbs[static_cast<std::size_t>(access)] + count_of(bytes, "byte") + " of " +
           spaces[static_cast<std::size_t>(space)] + " memory";
  }

  [[noreturn]] void fail(Failure::Kind kind, const std::string& why) const {
    Failure failure = {kind, description() + why};
    failure.address = address - window_of(space_of(address));
    failure.size = bytes;
    failure.access = access;
    if (space_of(address) == Space::global) failure.allocation = core.grid.allocation_near(address);
    core.fail(std::move(failure), step, lane);
  }

  /// `offset` is from the start of `what`, which has `size` bytes.
  [[noreturn]] void fail_outside(s64 offset, u64 size, const std::string& what) const {
    const u64 distance = offset < 0 ? -static_cast<u64>(offset) : offset;
    const std::string where = offset < 0        ? count_of(distance, "byte") + " before the start"
                              : distance < size ? "running over the end"
                              : distance == size
                                  ? "just past the end"
                                  : count_of(distance - size, "byte") + " past the end";
    fail(Failure::Kind::out_of_bounds, ", " + where + " of " + what + count_of(size, "byte"));
  }

  View& view() const {
    View* found = core.memory.find(address, bytes, step.hint);
    if (found != nullptr && (found->writable || access == Access::read)) return *found;
    if (found != nullptr) fail(Failure::Kind::out_of_bounds, " that is read-only");
    // No index puts an access this far off, so the pointer itself is wrong.
    constexpr u64 far = u64{1} << 36;
    const std::optional<Allocation> near = core.grid.allocation_near(address);
    if (address < 1 << 20) fail(Failure::Kind::out_of_bounds, " through a null pointer");
    if (!near || address - near->address + far > near->size + 2 * far) {
      fail(Failure::Kind::out_of_bounds, " through a pointer that is not to device memory");
    }
    fail_outside(address - near->address, near->size, "an allocation of ");
  }

  std::byte* on_chip(Space space) const {
    const u32 offset = address;
    const auto within = [&](const std::byte* start, u64 size, const char* what) {
      if (u64{offset} + bytes > size) fail_outside(static_cast<s32>(offset), size, what);
      return const_cast<std::byte*>(start) + offset;
    };
    if (space == Space::shared)
      return within(core.shared.data(), core.shared.size(), "the block's ");
    if (space == Space::local) {
      return within(core.warp->local(lane), core.frame->stack_end, "the thread's ");
    }
    if (access != Access::read) fail(Failure::Kind::out_of_bounds, ", which is read-only");
    const std::span<const std::byte> parameters = core.grid.launch.parameters;
    return within(parameters.data(), parameters.size(), "the kernel's ");
  }
};

}  // namespace

Space take_space(Instruction& instruction) {
  if (instruction.take("shared::cta")) return Space::shared;
  if (instruction.take_any({"param::entry", "param::func"})) return Space::parameter;
  const auto named = instruction.take_any({"global", "const", "shared", "local", "param"});
  return named ? static_cast<Space>(*named + 1) : Space::generic;
}

bool take_ordering(Instruction& instruction) {
  // One thread runs at a time, or none that could tell, so every order holds already.
  instruction.take_any({"cta", "cluster", "gpu", "sys"});
  instruction.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  instruction.take_any({"weak", "mmio"});
  instruction.take("nc");
  instruction.ignore({"L1::", "L2::"});
  return instruction.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
}

void set_address(Step& step, Instruction& instruction, const Argument& argument) {
  if (argument.kind != Argument::address || argument.parts.size() != 1) throw Unsupported();
  Argument base = argument.parts[0];
  step.offset = std::exchange(base.offset, 0);
  const Decoding& function = instruction.function;
  const Name* name = instruction.function.names.find(base.text);
  if (name != nullptr && name->kind == Name::stack) {
    step.space = Space::local;
    step.in[0] = instruction.code.stack_base;
    step.offset += name->slot.offset;
    return;
  }
  // A function's parameters are on the stack, and a variable's name says where it is.
  if (step.space == Space::parameter && !function.definition.is_kernel) step.space = Space::local;
  const Symbol* symbol = name ? nullptr : function.program.find(base.text, function.definition);
  if (symbol != nullptr && symbol->kind == Symbol::shared) step.space = Space::shared;
  step.in[0] = instruction.read(base, is_on_chip(step.space) ? b32_type : b64_type);
}

u64 window_of(Space space) {
  if (space == Space::shared) return shared_window;
  if (space == Space::local) return local_window;
  return space == Space::parameter ? parameter_window : 0;
}

Space space_of(u64 address) {
  // A little below a window is a negative index into it.
  const u64 window = (address + (u64{1} << 32)) & ~low_bits(33);
  if (window == shared_window) return Space::shared;
  if (window == local_window) return Space::local;
  return window == parameter_window ? Space::parameter : Space::global;
}

void locate(const Step& step, Core& core, Access access, Pointers& pointers) {
  const u32 bytes = step.bytes();
  const u64 window = window_of(step.space);
  bool shared = false;
  bool local = false;
  // Lanes mostly go up through one allocation, so their accesses are noted a range at a time.
  View* view = nullptr;
  u64 start = 0;
  u64 end = 0;
  for (const u32 lane : Lanes(core.mask)) {
    const u64 address = window != 0
                            ? window + static_cast<u32>(core.row(step.in[0])[lane] + step.offset)
                            : core.row<u64>(step.in[0])[lane] + step.offset;
    const auto attempt = [&] { return Attempt{step, core, lane, address, bytes, access}; };
    if ((address & (bytes - 1)) != 0) {
      attempt().fail(Failure::Kind::misaligned,
                     " at an address that is not a multiple of " + std::to_string(bytes));
    }
    if (address >= first_reserved_address && space_of(address) != Space::global) {
      const Space space = space_of(address);
      pointers[lane] = attempt().on_chip(space);
      shared |= space == Space::shared;
      local |= space == Space::local;
      continue;
    }
    const bool same_view = view != nullptr && view->holds(address, bytes);
    if (same_view && address - start <= end - start) {
      end = std::max(end, address + bytes);
    } else {
      if (view != nullptr) note_range(core, *view, access, start, end);
      if (!same_view) view = &attempt().view();
      start = address;
      end = address + bytes;
    }
    pointers[lane] = view->bytes + (address - view->address);
    __builtin_prefetch(pointers[lane]);
  }
  if (view != nullptr) note_range(core, *view, access, start, end);

  const bool global = view != nullptr;
  core.counters.shared_accesses += shared;
  core.counters.local_accesses += local && step.unit != Unit::none;
  if (access == Access::write && (global || shared)) note_change(core, global);
  if (step.polls && (global || shared)) {
    core.warp->events |= global ? Warp::polled | Warp::polled_global : Warp::polled;
    if (global) core.warp->polled_address = start;
  }
}

std::byte* locate_bytes(const Step& step, Core& core, u32 lane, u64 address, u32 bytes,
                        Access access) {
  const Attempt attempt = {step, core, lane, address, bytes, access};
  const Space space = space_of(address);
  if (access == Access::write) note_change(core, space == Space::global);
  if (space != Space::global) return attempt.on_chip(space);
  View& view = attempt.view();
  core.memory.mark(view, access, address, bytes);
  return view.bytes + (address - view.address);
}

}  // namespace overlab::ptx
