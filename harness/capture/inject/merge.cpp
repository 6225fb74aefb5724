#include <algorithm>
#include <queue>
#include <unordered_map>

#include "capture/inject/journal.h"

namespace overlab::inject {
namespace {

constexpr int address_bits = 52;

/// What the processes before this one have used of each series of ids.
struct Offsets {
  Id process = 0, names = 0, sites = 0, streams = 0, threads = 0, events = 0;
};

void shift(Id& id, Id by) {
  if (id != none) id += by;
}

void append(auto& whole, auto& part) {
  whole.insert(whole.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
}

/// Each process may see other devices, under other numbers.
std::vector<Id> add_devices(Trace& whole, const Trace& part) {
  std::vector<Id> numbers;
  for (const Device& device : part.devices) {
    const auto same = std::find_if(whole.devices.begin(), whole.devices.end(),
                                   [&](const Device& known) { return known.uuid == device.uuid; });
    numbers.push_back(static_cast<Id>(same - whole.devices.begin()));
    if (same == whole.devices.end()) whole.devices.push_back(device);
  }
  return numbers;
}

/// Moves the small tables into `whole`, and renumbers what the calls and operations refer to.
Offsets renumber(Trace& whole, Trace& part, const Offsets& by) {
  const std::vector<Id> devices = add_devices(whole, part);
  const auto place = [&](Id& device) {
    device = device < devices.size() ? devices[device] : device;
  };
  const std::uint64_t base = std::uint64_t{by.process} << address_bits;

  Offsets next = by;
  for (Stream& stream : part.streams) {
    stream.process = by.process;
    place(stream.device);
  }
  for (Call& call : part.calls) {
    call.process = by.process;
    place(call.device);
    shift(call.name, by.names);
    shift(call.error, by.names);
    shift(call.site, by.sites);
    shift(call.stream, by.streams);
    shift(call.thread, by.threads);
    shift(call.event, by.events);
    shift(call.other_event, by.events);
    if (call.address != 0) call.address += base;
    next.threads = std::max(next.threads, call.thread + 1);
    if (call.event != none) next.events = std::max(next.events, call.event + 1);
  }
  for (Operation& operation : part.operations) {
    for (Id* device : {&operation.device, &operation.source_device, &operation.target_device}) {
      place(*device);
    }
    shift(operation.name, by.names);
    shift(operation.site, by.sites);
    shift(operation.stream, by.streams);
    for (Access& access : operation.accesses) access.address += base;
  }

  for (Variable& variable : part.variables) variable.address += base;
  for (Migration& migration : part.migrations) place(migration.device);
  append(whole.migrations, part.migrations);

  if (part.fault && !whole.fault) {
    KernelFault& fault = whole.fault.emplace(*part.fault);
    for (Id* site : {&fault.site, &fault.launch_site, &fault.allocation_site})
      shift(*site, by.sites);
  }

  append(whole.names, part.names);
  append(whole.sites, part.sites);
  append(whole.streams, part.streams);
  append(whole.variables, part.variables);
  whole.exact |= part.exact;
  whole.dropped_records += part.dropped_records;
  for (const std::string& limit : part.limits) {
    if (std::count(whole.limits.begin(), whole.limits.end(), limit) == 0) {
      whole.limits.push_back(limit);
    }
  }
  ++next.process;
  next.names = static_cast<Id>(whole.names.size());
  next.sites = static_cast<Id>(whole.sites.size());
  next.streams = static_cast<Id>(whole.streams.size());
  return next;
}

/// `moved` has the new numbers of the part's calls so far.
void move_call(Trace& whole, Trace& part, Call call, const std::vector<Id>& moved) {
  const auto first = static_cast<Id>(whole.operations.size());
  if (call.then_awaited != none) {
    const Id old_call = part.operations[call.then_awaited].call;
    call.then_awaited +=
        whole.calls[moved[old_call]].first_operation - part.calls[old_call].first_operation;
  }
  for (Id index = 0; index < call.operation_count; ++index) {
    Operation& operation = part.operations[call.first_operation + index];
    for (Id& earlier : operation.after) earlier += first - call.first_operation;
    whole.operations.emplace_back(std::move(operation)).call = static_cast<Id>(whole.calls.size());
  }
  call.first_operation = first;
  whole.calls.push_back(call);
}

void interleave(Trace& whole, std::vector<Trace>& parts) {
  using Next = std::pair<Nanos, Id>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  for (Id process = 0; process < parts.size(); ++process) {
    queue.emplace(parts[process].calls.front().start, process);
  }
  std::vector<std::vector<Id>> moved_to(parts.size());
  while (!queue.empty()) {
    const Id process = queue.top().second;
    queue.pop();
    Trace& part = parts[process];
    std::vector<Id>& moved = moved_to[process];
    moved.push_back(static_cast<Id>(whole.calls.size()));
    move_call(whole, part, part.calls[moved.size() - 1], moved);
    if (moved.size() < part.calls.size()) queue.emplace(part.calls[moved.size()].start, process);
  }
  for (Id process = 0; process < parts.size(); ++process) {
    const std::vector<Id>& moved = moved_to[process];
    for (const NamedRange& range : parts[process].ranges) {
      if (range.first_call == range.end_call) continue;
      whole.ranges.push_back({range.name, moved[range.first_call], moved[range.end_call - 1] + 1});
    }
  }
  for (Call& call : whole.calls) {
    if (call.returned_before == none) continue;
    const std::vector<Id>& moved = moved_to[call.process];
    call.returned_before = call.returned_before < moved.size()
                               ? moved[call.returned_before]
                               : static_cast<Id>(whole.calls.size());
  }
}

bool names_a_graph(CallKind kind) {
  return kind == CallKind::capture_end || kind == CallKind::graph_instantiate ||
         kind == CallKind::graph_launch || kind == CallKind::graph_destroy;
}

/// An event that was opened from a handle takes the number of the one that the handle was got for.
void link_shared_events(Trace& whole) {
  std::unordered_map<std::uint64_t, Id> exported;  // by the handle's digest
  std::unordered_map<Id, Id> originals;
  for (Call& call : whole.calls) {
    if (call.kind == CallKind::event_import && exported.contains(call.size)) {
      originals[call.event] = exported[call.size];
    }
    if (originals.contains(call.event) && !names_a_graph(call.kind)) {
      call.event = originals[call.event];
    }
    if (call.kind == CallKind::event_export && call.outcome == Outcome::ok) {
      exported[call.size] = call.event;
    }
  }
}

Trace merge_calls(std::vector<Trace> processes) {
  std::erase_if(processes, [](const Trace& process) { return process.calls.empty(); });
  if (processes.size() == 1) return std::move(processes.front());
  std::sort(processes.begin(), processes.end(), [](const Trace& a, const Trace& b) {
    return a.calls.front().start < b.calls.front().start;
  });
  Trace whole;
  Offsets offsets;
  for (Trace& process : processes) offsets = renumber(whole, process, offsets);
  interleave(whole, processes);
  link_shared_events(whole);
  return whole;
}

}  // namespace

Trace merge_processes(std::vector<Trace> processes) {
  std::string problem;
  Origin origin = Origin::gpu;
  for (const Trace& process : processes) {
    if (!process.measured()) origin = process.origin;
    if (problem.empty()) problem = process.problem;
  }
  Trace whole = merge_calls(std::move(processes));
  whole.problem = problem;
  whole.origin = origin;
  return whole;
}

}  // namespace overlab::inject
