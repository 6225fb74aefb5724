// The two runs differ in their addresses, and in how their threads interleave. Allocations are
// paired by their lines and sizes. A launch is known by its line, and by the device memory of the
// operations that its thread submits just before and after it, which tell one chunk from another.
#include "run/check/footprint_copier.h"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

namespace overlab::check {
namespace {

/// Memory that no call allocated, such as a variable, has the simulator's addresses plus this.
constexpr std::uint64_t unallocated_base = std::uint64_t{1} << 51;

using SourceLine = std::pair<std::string, int>;
using Addresses = std::vector<std::pair<std::uint64_t, std::uint64_t>>;  ///< with sizes
using LaunchKey = std::tuple<SourceLine, Addresses, Addresses>;

SourceLine line_at(const Trace& trace, Id site) {
  const Frame* const frame = trace.frame(site);
  return frame != nullptr ? SourceLine(frame->file, frame->line) : SourceLine();
}

bool is_allocation(const Call& call) {
  return call.outcome == Outcome::ok && call.size > 0 && !call.captured &&
         (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async);
}

/// Those from `next` on that the solution made, and not the harness.
std::vector<Id> take_calls(const Trace& trace, Id& next) {
  std::vector<Id> calls;
  for (; next < trace.calls.size(); ++next) calls.push_back(next);
  for (const Phase& phase : trace.lab->phases) {
    if (phase.kind != PhaseKind::control) continue;
    std::erase_if(calls, [&](Id id) { return phase.first_call <= id && id < phase.end_call; });
  }
  return calls;
}

/// The device's, in the order of their calls.
std::vector<Id> operations_of(const Trace& trace, const std::vector<Id>& calls) {
  std::vector<Id> operations;
  for (const Id id : calls) {
    const Call& call = trace.calls[id];
    for (Id index = 0; index < call.operation_count; ++index) {
      const Id operation = call.first_operation + index;
      if (!on_host(trace.operations[operation].kind)) operations.push_back(operation);
    }
  }
  return operations;
}

/// A key for each own kernel among these. `accesses_at(index)` gives an operation's accesses.
std::map<Id, LaunchKey> launch_keys(const Trace& trace, const std::vector<Id>& operations,
                                    auto accesses_at) {
  struct Thread {
    Addresses latest;
    std::vector<Id> launches_since;
  };
  std::map<Id, Thread> threads;
  std::map<Id, LaunchKey> keys;  // by index
  for (Id index = 0; index < operations.size(); ++index) {
    const Operation& operation = trace.operations[operations[index]];
    Thread& thread = threads[operation.call == none ? none : trace.calls[operation.call].thread];
    if (is_own_kernel(operation)) {
      keys[index] = {line_at(trace, operation.site), thread.latest, {}};
      thread.launches_since.push_back(index);
      continue;
    }
    thread.latest.clear();
    for (const Access& access : accesses_at(index)) {
      if (access.memory == Memory::device) thread.latest.emplace_back(access.address, access.size);
    }
    for (const Id launch : thread.launches_since) std::get<2>(keys[launch]) = thread.latest;
    thread.launches_since.clear();
  }
  return keys;
}

}  // namespace

bool FootprintCopier::copy_new() {
  const std::vector<Id> simulated_calls = take_calls(simulated_, next_simulated_call_);
  const std::vector<Id> real_calls = take_calls(real_, next_real_call_);
  pair_buffers();
  const std::vector<Placed> simulated = translate(simulated_calls, real_calls);
  const std::vector<Id> real = operations_of(real_, real_calls);
  share_variables(simulated, real);

  std::map<LaunchKey, std::deque<const Placed*>> launches;
  const auto translated = [&](Id index) -> const auto& { return simulated[index].accesses; };
  for (const auto& [index, key] :
       launch_keys(simulated_, operations_of(simulated_, simulated_calls), translated)) {
    launches[key].push_back(&simulated[index]);
  }
  bool all_found = true;
  const auto recorded = [&](Id index) -> const auto& {
    return real_.operations[real[index]].accesses;
  };
  for (const auto& [index, key] : launch_keys(real_, real, recorded)) {
    std::deque<const Placed*>& alike = launches[key];
    all_found &= !alike.empty();
    if (alike.empty()) continue;
    const Operation& model = simulated_.operations[alike.front()->id];
    Operation& operation = real_.operations[real[index]];
    operation.accesses = alike.front()->accesses;
    operation.provenance = Provenance::measured;
    operation.nominal = model.nominal;
    operation.narrow = model.narrow;
    operation.faults = model.faults;
    // A thread that takes work from a queue may have taken more of it on the GPU.
    if (alike.size() > 1) alike.pop_front();
  }
  copy_fault();
  return all_found;
}

/// The lab's own buffers are allocated by no call of the trace.
void FootprintCopier::pair_buffers() {
  if (simulated_.lab->phases.empty() || real_.lab->phases.empty()) return;
  const std::vector<LabBuffer>& real = real_.lab->phases.back().buffers;
  for (const LabBuffer& buffer : simulated_.lab->phases.back().buffers) {
    const auto same = std::ranges::find(real, buffer.name, &LabBuffer::name);
    const Counterpart* const known = memory_.find(buffer.address);
    if (same == real.end() ||
        (known && known->real_address - known->address == same->address - buffer.address))
      continue;
    memory_.add({buffer.address, buffer.size, same->address});
  }
}

std::vector<FootprintCopier::Placed> FootprintCopier::translate(
    const std::vector<Id>& simulated_calls, const std::vector<Id>& real_calls) {
  std::map<std::pair<SourceLine, std::uint64_t>, std::deque<std::uint64_t>> allocated;
  for (const Id id : real_calls) {
    const Call& call = real_.calls[id];
    if (is_allocation(call))
      allocated[{line_at(real_, call.site), call.size}].push_back(call.address);
  }

  std::vector<Placed> placed;
  for (const Id id : simulated_calls) {
    const Call& call = simulated_.calls[id];
    if (is_allocation(call)) {
      std::deque<std::uint64_t>& alike = allocated[{line_at(simulated_, call.site), call.size}];
      memory_.add({call.address, call.size,
                   alike.empty() ? unallocated_base + call.address : alike.front()});
      if (!alike.empty()) alike.pop_front();
    }
    for (const Id operation : operations_of(simulated_, {id})) {
      placed.push_back({operation, simulated_.operations[operation].accesses});
      for (Access& access : placed.back().accesses) {
        const Counterpart* const memory = memory_.find(access.address);
        access.address +=
            memory != nullptr ? memory->real_address - memory->address : unallocated_base;
      }
    }
  }
  return placed;
}

/// A GPU's trace does not say where a variable lies, so its copies get the simulator's addresses.
void FootprintCopier::share_variables(const std::vector<Placed>& simulated,
                                      const std::vector<Id>& real) {
  std::map<std::pair<SourceLine, OperationKind>, std::deque<const Placed*>> by_line;
  for (const Placed& placed : simulated) {
    const Operation& operation = simulated_.operations[placed.id];
    if (!is_own_kernel(operation))
      by_line[{line_at(simulated_, operation.site), operation.kind}].push_back(&placed);
  }
  for (const Id id : real) {
    Operation& operation = real_.operations[id];
    std::deque<const Placed*>& alike = by_line[{line_at(real_, operation.site), operation.kind}];
    if (is_own_kernel(operation) || alike.empty()) continue;
    const std::vector<Access>& model = alike.front()->accesses;
    alike.pop_front();
    for (std::size_t index = 0; index < std::min(model.size(), operation.accesses.size());
         ++index) {
      const bool on_device =
          model[index].memory == Memory::device || model[index].memory == Memory::managed;
      Access& access = operation.accesses[index];
      if (!on_device || model[index].address < unallocated_base) continue;
      if (access.size == 0) access = model[index];  // an array's
      access.address = model[index].address;
    }
  }
}

void FootprintCopier::copy_fault() {
  if (!simulated_.fault || real_.fault) return;
  KernelFault& fault = real_.fault.emplace(*simulated_.fault);
  for (Id* site : {&fault.site, &fault.launch_site, &fault.allocation_site}) {
    if (*site == none) continue;
    real_.sites.push_back(simulated_.sites[*site]);
    *site = real_.sites.size() - 1;
  }
}

}  // namespace overlab::check
