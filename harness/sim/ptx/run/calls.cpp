#include <algorithm>
#include <cstring>

#include "sim/ptx/run/warp.h"

namespace overlab::ptx {
namespace {

constexpr u32 deepest_call = 4096;

}  // namespace

Frame& Warp::start(Core& core) {
  started_ = true;
  live_ = low_bits(std::min(warp_size, core.grid.threads_per_block - index_ * warp_size));
  Frame& frame = core.new_frame(core.grid.entry.definition);
  frame.lanes = live_;
  frame.caller = nullptr;
  frame.depth = 0;
  frame.stack_base = 0;
  frame.stack_end = frame.function->code.stack_bytes;
  local_.clear();
  local_stride_ = 0;
  if (frame.stack_end > 0) reserve_stack(frame.stack_end);
  return frame;
}

void Warp::reserve_stack(u32 bytes) {
  if (bytes <= local_stride_) return;
  const std::size_t old = local_stride_;
  local_stride_ = round_up(std::max(bytes, 2 * local_stride_), 16);
  local_.resize(std::size_t{local_stride_} * warp_size);
  for (u32 lane = warp_size - 1; lane > 0 && old > 0; --lane) {
    std::memcpy(local(lane), &local_[lane * old], old);
    std::memset(&local_[lane * old], 0, old);
  }
}

void Warp::copy_slots(Mask lanes, u32 from_base, const std::vector<Slot>& from, u32 to_base,
                      const std::vector<Slot>& to) {
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    const u32 size = std::min(from[i].size, to[i].size);
    for (const u32 lane : Lanes(size > 0 ? lanes : 0)) {
      std::memcpy(local(lane) + to_base + to[i].offset, local(lane) + from_base + from[i].offset,
                  size);
    }
  }
}

void Warp::call(Core& core, const Group& group) {
  const Value target = group.code().last.in[0];
  std::array<u64, warp_size> addresses;
  std::copy_n(core.row<u64>(target), warp_size, addresses.begin());
  for (Mask rest = group.mask; rest != 0;) {
    const u64 address = addresses[first_lane(rest)];
    Mask same = 0;
    for (const u32 lane : Lanes(rest)) same |= Mask{addresses[lane] == address} << lane;
    enter_function(core, {group.frame, group.segment, same}, address);
    rest &= ~same;
  }
  core.check_limit();
}

void Warp::enter_function(Core& core, const Group& group, u64 address) {
  const Segment& segment = group.code();
  const Frame& caller = *group.frame;
  const u64 index = address - function_window;
  const auto& definitions = core.grid.program.definitions;
  if (index >= definitions.size() || definitions[index].is_kernel) {
    core.fail({.message = "calls through a pointer that is not to a device function, as that of a "
                          "host function or in an object made on the host is not",
               .address = address},
              segment.last, first_lane(group.mask));
  }
  Frame& frame = core.new_frame(index);
  const Function& code = frame.function->code;
  frame.lanes = group.mask;
  frame.caller = group.frame;
  frame.call = &segment;
  frame.depth = caller.depth + 1;
  frame.stack_base = round_up(caller.stack_end, code.stack_alignment);
  frame.stack_end = frame.stack_base + code.stack_bytes;
  if (frame.depth > deepest_call || frame.stack_end > most_stack_bytes) {
    core.fail({.kind = Failure::Kind::stack_overflow,
               .message = "overflows its stack, " + std::to_string(caller.depth) + " calls deep"},
              segment.last, first_lane(group.mask));
  }
  reserve_stack(frame.stack_end);
  copy_slots(group.mask, caller.stack_base, segment.arguments, frame.stack_base, code.parameters);
  park({&frame, 0, group.mask});
}

void Warp::return_from(Core& core, const Group& group) {
  Frame& frame = *group.frame;
  if (frame.caller == nullptr) return exit(core, group);
  copy_slots(group.mask, frame.stack_base, frame.function->code.results, frame.caller->stack_base,
             frame.call->results);
  const u32 call_segment = frame.call - frame.caller->function->code.segments.data();
  go_to(core, {frame.caller, call_segment, group.mask}, frame.call->next);
  frame.lanes &= ~group.mask;
  if (frame.lanes == 0) core.release(frame);
}

void Warp::exit(Core& core, const Group& group) {
  for (Frame* frame = group.frame; frame != nullptr; frame = frame->caller) {
    frame->lanes &= ~group.mask;
    if (frame->lanes == 0) core.release(*frame);
  }
  live_ &= ~group.mask;
  while (live_ != 0 && try_any_sync(core)) {
  }
}

}  // namespace overlab::ptx
