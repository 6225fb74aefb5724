// What becomes of a kernel that does not get to its end: a fault of the program's, or a limit of
// the simulator's.
#include <fmt/core.h>

#include <cstdio>

#include "capture/record/memory_map.h"
#include "model/calls.h"
#include "sim/runtime/engine.h"
#include "sim/runtime/runtime.h"

namespace overlab::sim {
namespace {

using Stop = ptx::Failure::Kind;

struct Consequence {
  KernelFault::Kind kind;
  cudaError_t error;
};

Consequence consequence_of(Stop stop) {
  switch (stop) {
    case Stop::out_of_bounds:
      return {KernelFault::Kind::out_of_bounds, cudaErrorIllegalAddress};
    case Stop::misaligned:
      return {KernelFault::Kind::misaligned, cudaErrorMisalignedAddress};
    case Stop::assertion:
      return {KernelFault::Kind::assertion, cudaErrorAssert};
    case Stop::stack_overflow:
      return {KernelFault::Kind::stack_overflow, cudaErrorIllegalAddress};
    case Stop::stuck:
      return {KernelFault::Kind::stuck, cudaErrorLaunchTimeout};
    default:
      return {KernelFault::Kind::trap, cudaErrorLaunchFailure};
  }
}

/// A library's kernel has pages of template arguments.
std::string shortened(const std::string& name) {
  constexpr std::size_t longest = 60;
  const std::size_t arguments = name.find('<');
  return name.size() <= longest || arguments == name.npos ? name
                                                          : name.substr(0, arguments) + "<...>";
}

/// With as many dimensions as the launch uses.
std::string position(const ptx::Dim3& at, dim3 size) {
  if (size.z > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  if (size.y > 1) return fmt::format("({}, {})", at[0], at[1]);
  return std::to_string(at[0]);
}

/// The call that allocated the very byte of a bad access, unless a live allocation has its place.
const Call* former_allocation(const Trace& trace, Id launch, const ptx::Failure& failure) {
  if (failure.kind != Stop::out_of_bounds) return nullptr;
  const Call* const call = model::lifetime_of(trace, launch, failure.address).allocation;
  if (call == nullptr || !failure.allocation) return call;
  const ptx::Allocation& live = *failure.allocation;
  const bool meet =
      live.address < call->address + call->size && call->address < live.address + live.size;
  return meet ? nullptr : call;
}

/// "reads 4 bytes of global memory", without what the engine has guessed of the cause.
std::string access_in(const std::string& message) {
  constexpr std::string_view last_word = " memory";
  return message.substr(0, message.find(last_word) + last_word.size());
}

}  // namespace

cudaError_t Engine::refuse(const Unsupported& unsupported) const {
  if (runtime_.options.unsupported) runtime_.options.unsupported(unsupported);
  return cudaErrorNotSupported;
}

cudaError_t Engine::refuse_work(const Launch& launch, double instructions) const {
  const std::string kernel = shortened(launch.own.name);
  const double multiple = budget.multiple_with(instructions);
  const std::string excess =
      multiple < 2 ? "past its budget of instructions, or never ends"
                   : fmt::format("to {:.0f} times its budget of instructions, or more", multiple);
  return refuse({fmt::format("this much work: the kernel {} takes the program {}", kernel, excess),
                 "use a smaller size, fewer repeats or a GPU"});
}

cudaError_t Engine::report(const ptx::Failure& failure, const Launch& launch,
                           const Occasion& occasion) {
  const std::string kernel = shortened(launch.own.name);
  if (failure.kind == Stop::unsupported) {
    return refuse({fmt::format("{}, which the kernel {} uses", failure.message, kernel)});
  }
  if (failure.kind == Stop::over_budget) {
    return refuse_work(launch, static_cast<double>(failure.instructions_needed));
  }
  if (failure.kind == Stop::stuck && failure.address != 0 && !occasion.holds_up_everything()) {
    // Kernels run one at a time here, and the host stands still meanwhile.
    const Block* const block = runtime_.memory.find(failure.address);
    if (!occasion.only_stream || (block != nullptr && block->memory != Memory::device)) {
      return refuse({fmt::format(
          "the kernel {}, which waits for memory that the host or another stream may change",
          kernel)});
    }
  }

  if (failure.kind == Stop::assertion) std::fprintf(stderr, "%s\n", failure.message.c_str());
  const auto [kind, error] = consequence_of(failure.kind);
  record_fault(
      {.kind = kind,
       .kernel = kernel,
       .thread = fmt::format("thread {} of block {}", position(failure.thread, launch.block),
                             position(failure.block, launch.grid)),
       .what = failure.message},
      failure, occasion.recorded);
  return error;
}

void Engine::record_fault(KernelFault fault, const ptx::Failure& failure, Id operation) {
  const record::Recorder::Locked trace = runtime_.recorder.lock();
  if (operation == none || trace->fault) return;
  fault.launch_site = trace->operations[operation].site;
  if (failure.line > 0) {
    fault.site = trace->sites.size();
    trace->sites.push_back({{{failure.file, static_cast<int>(failure.line), fault.kernel}}});
  }
  const Id launch = trace->operations[operation].call;
  const Call* allocator = former_allocation(*trace, launch, failure);
  if (failure.kind == Stop::out_of_bounds && failure.in_shared_memory) {
    fault.cause = KernelFault::Cause::shared_memory;
  } else if (allocator != nullptr) {
    const bool is_freed = runtime_.memory.find(failure.address) == nullptr;
    fault.cause = is_freed ? KernelFault::Cause::freed : KernelFault::Cause::other_device;
    fault.what = access_in(fault.what) + (is_freed ? " that has been freed" : " of another device");
  } else if (failure.allocation) {
    const std::uint64_t start = failure.allocation->address;
    fault.variable = runtime_.variables.name_at(start);
    if (fault.variable.empty()) allocator = model::lifetime_of(*trace, launch, start).allocation;
  }
  if (allocator != nullptr) fault.allocation_site = allocator->site;
  trace->fault = std::move(fault);
  runtime_.recorder.amend(operation, [&](Operation& row) {
    row.faults = true;
    row.provenance = Provenance::measured;
    row.accesses = {{.address = record::bounded_address(failure.address)}};  // it got no byte
  });
}

}  // namespace overlab::sim
