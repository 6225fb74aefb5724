#include "sim/ptx/instructions/library.h"

#include <algorithm>
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/run/block.h"

namespace overlab::ptx {
namespace {

/// What a call costs of the budget, for each lane: about as long as it takes here.
constexpr u64 library_call_instructions = 50;

enum class Library : u8 { print, allocate, release, assert_fail };

std::string coordinates(const Dim3& index) {
  return "[" + std::to_string(index[0]) + "," + std::to_string(index[1]) + "," +
         std::to_string(index[2]) + "]";
}

/// One lane's call. The step's inputs are where its arguments lie in the caller's stack.
class LibraryCall {
 public:
  LibraryCall(const Step& step, Core& core, u32 lane) : step_(step), core_(core), lane_(lane) {}

  void run() const {
    switch (static_cast<Library>(step_.mode.variant)) {
      case Library::print:
        ++core_.counters.printf_calls;
        return give<s32>(print_formatted(step_, core_, lane_, argument(0), argument(1)));
      case Library::allocate:
        return give(allocate());
      case Library::release:
        return release();
      case Library::assert_fail:
        fail_assertion();
    }
  }

 private:
  std::byte* slot(std::size_t input, u32 bytes) const {
    const u64 address = local_window + core_.frame->stack_base + core_.get(step_.in[input], lane_);
    return locate_bytes(step_, core_, lane_, address, bytes, Access::read);
  }
  template <class T = u64>
  T argument(std::size_t index) const {
    T value;
    std::memcpy(&value, slot(1 + index, sizeof value), sizeof value);
    return value;
  }
  template <class T>
  void give(T result) const {
    if (step_.in[0]) std::memcpy(slot(0, sizeof result), &result, sizeof result);
  }
  std::string text(std::size_t index) const {
    return read_string(step_, core_, lane_, argument(index));
  }

  u64 allocate() const {
    core_.need_order();
    ++core_.counters.heap_calls;
    return core_.grid.host.allocate(argument(0));
  }

  void release() const {
    core_.need_order();
    ++core_.counters.heap_calls;
    const u64 address = argument(0);
    if (address != 0 && !core_.grid.host.release(address)) {
      core_.fail({.message = "frees a pointer that device malloc did not give, or frees it twice",
                  .address = address},
                 step_, lane_);
    }
    core_.memory.forget(address);
  }

  [[noreturn]] void fail_assertion() const {
    const Dim3 thread = core_.grid.thread_index(core_.warp->index() * warp_size + lane_);
    core_.fail({.kind = Failure::Kind::assertion,
                .message = text(1) + ":" + std::to_string(argument<u32>(2)) + ": " + text(3) +
                           ": block: " + coordinates(core_.block->index()) + ", thread: " +
                           coordinates(thread) + " Assertion `" + text(0) + "` failed."},
               step_, lane_);
  }

  const Step& step_;
  Core& core_;
  u32 lane_;
};

void run_library_call(const Step& step, Core& core, void*) {
  for (const u32 lane : Lanes(core.mask)) {
    core.instructions += library_call_instructions;
    LibraryCall(step, core, lane).run();
  }
  note_change(core, true);
}

}  // namespace

void decode_library_call(Instruction& instruction, std::string_view name, const Transfer& call) {
  constexpr std::array<std::string_view, 4> names = {"vprintf", "malloc", "free", "__assertfail"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    const bool launches = name.starts_with("cuda") || name.starts_with("__cudaCDP");
    throw Unsupported{launches ? "dynamic parallelism"
                               : "the external function " + std::string(name)};
  }
  Step step = {.run = {run_library_call},
               .mode = {.variant = static_cast<u8>(found - names.begin())}};
  if (!call.results.empty()) step.in[0] = instruction.code.literal(call.results[0].offset);
  for (std::size_t i = 0; i < call.arguments.size() && 1 + i < step.in.size(); ++i) {
    step.in[1 + i] = instruction.code.literal(call.arguments[i].offset);
  }
  instruction.add_guarded(step);
}

}  // namespace overlab::ptx
