// What a call that succeeded does to the tables, and the operations that it makes.
#include <driver_types.h>

#include <algorithm>

#include "capture/record/fields.h"
#include "capture/record/inference.h"
#include "capture/record/request.h"
#include "capture/record/state.h"

namespace overlab::record {
namespace {

/// It is taken to move all its bytes, until the simulator or CUPTI says how many did.
Operation prefetch_of(const Request& request) {
  const Id device = request.target.device;
  return {.kind = device != none ? OperationKind::upload : OperationKind::download,
          .host_memory = Memory::managed,
          .target_device = device,
          .amount = request.size};
}

}  // namespace

void Recorder::State::apply(Pending& pending) {
  const Request& request = pending.request;
  Call& call = pending.call;
  Thread& self = thread();
  // What a library made by means that are not recorded is learnt of on first use.
  if (request.stream != nullptr && call.stream == none) {
    call.stream = handles.add_stream(request.stream, {.device = self.device});
  }
  if (request.event != nullptr && handles.event(request.event) == none &&
      request.verb != Verb::event_destroy) {
    call.event = handles.add_event(request.event);
  }

  switch (request.verb) {
    case Verb::submit:
    case Verb::blocking_copy:
      submit(pending);
      break;
    case Verb::device_reset:
      memory.reset_device(self.device);
      handles.reset_device(self.device);
      break;
    case Verb::set_device:
      call.device = self.device = static_cast<Id>(request.device);
      break;
    case Verb::load_kernel:
      load_kernel(pending);
      break;
    case Verb::unseen_order:
      rows.add_limit("The order that " + std::string(request.name) + " makes is not seen.");
      break;
    default:
      apply_to_streams(pending);
      apply_to_events(pending);
      apply_to_memory(pending);
      apply_to_graphs(pending);
  }
}

void Recorder::State::apply_to_streams(Pending& pending) {
  const Request& request = pending.request;
  Call& call = pending.call;
  switch (request.verb) {
    case Verb::stream_create: {
      const bool blocking = (request.flags & cudaStreamNonBlocking) == 0;
      const Stream stream{.kind = blocking ? StreamKind::blocking : StreamKind::non_blocking,
                          .device = call.device,
                          .priority = options.clamp_priority(request.priority)};
      call.stream = handles.add_stream(*request.created, stream);
      call.flags = request.flags;
      break;
    }
    case Verb::stream_destroy:
      handles.destroy_stream(request.stream, call.stream);
      break;
    case Verb::stream_set_attribute:
      if (const auto priority = request.attributes.priority) {
        handles.set_priority(call.stream, options.clamp_priority(*priority));
      }
      break;
    case Verb::stream_copy_attributes: {
      const Handle source = Handles::spelt_out(request.other_stream, request.per_thread);
      const Id id = handles.stream(source, call.device, thread().serial);
      if (id != none) handles.set_priority(call.stream, handles.priority(id));
      break;
    }
    default:
      break;
  }
}

void Recorder::State::apply_to_events(Pending& pending) {
  const Request& request = pending.request;
  Call& call = pending.call;
  switch (request.verb) {
    case Verb::event_record:
      if (request.flags == cudaEventRecordExternal &&
          capture(pending, {.payload = Payload::event_record, .event = request.event})) {
        break;
      }
      captures.record(call.event, call.stream);
      call.captured = captures.position(call.stream) != nullptr;
      handles.note_record(call.event);
      break;
    case Verb::stream_wait:
      if (request.flags == cudaEventWaitExternal &&
          capture(pending, {.payload = Payload::event_wait, .event = request.event})) {
        break;
      }
      call.captured = captures.wait(call.stream, call.event);
      break;
    case Verb::device_record:
      captures.record(call.event, none);
      handles.note_record(call.event);
      [[fallthrough]];
    case Verb::device_wait:
      call.device = pending.context_device.value_or(call.device);
      if (request.context.green) {
        rows.add_limit("A green context's records and waits are taken to be its whole device's.");
      }
      break;
    case Verb::event_create:
    case Verb::event_import:
      call.event = handles.add_event(*request.created);
      call.flags = request.flags;
      call.size = request.ipc_digest;
      break;
    case Verb::event_export:
      call.size = digest_of_ipc_handle(request.ipc_handle);
      break;
    case Verb::event_destroy:
      handles.destroy_event(request.event, call.event);
      break;
    default:
      break;
  }
}

void Recorder::State::apply_to_memory(Pending& pending) {
  const Request& request = pending.request;
  Call& call = pending.call;
  switch (request.verb) {
    case Verb::allocate:
    case Verb::allocate_async:
    case Verb::register_memory: {
      const bool given = request.verb == Verb::register_memory;
      const std::uint64_t row = request.chosen_pitch ? *request.chosen_pitch : request.size;
      call.address = bounded_address(given ? request.target.address : address_of(*request.created));
      call.size = row * request.rows * request.slices;
      call.memory = request.memory;
      call.flags = request.flags;
      if (call.stream != none) call.device = trace.streams[call.stream].device;
      const bool registered = given && call.memory == Memory::pinned;
      Allocation made{call.address, call.size,  call.memory,
                      call.device,  registered, pending.hidden};
      made.shares_pages = registered && !is_mapped_by_malloc(made) && !is_static(made);
      made.read_only = registered && (call.flags & cudaHostRegisterReadOnly) != 0;
      made.mapped = call.memory == Memory::pinned && (call.flags & cudaHostAllocMapped) != 0;
      memory.add(made);
      capture(pending, {.payload = Payload::allocation, .allocation = made});
      break;
    }
    case Verb::release:
    case Verb::release_async:
      // Memory that a graph frees is there again at each launch.
      if (capture(pending, {})) break;
      if (pending.released) {
        call.size = pending.released->size;
        call.memory = pending.released->memory;
        call.device = pending.released->device;
        memory.remove(*pending.released);
      } else if (call.address != 0) {
        call.size = 1;  // of unknown size, but not null
      }
      break;
    case Verb::array_create:
      call.address = bounded_address(address_of(*request.created));
      // A dimension that the array lacks is given as 0.
      call.size = request.element_bytes * request.size * std::max<std::uint64_t>(request.rows, 1) *
                  std::max<std::uint64_t>(request.slices, 1);
      break;
    case Verb::array_destroy:
      call.address = bounded_address(request.target.address);
      break;
    case Verb::symbol_address:
      memory.add_symbol(reinterpret_cast<const void*>(request.target.address),
                        address_of(*request.created), pending.variable_size, call.device);
      break;
    case Verb::mapped_address: {
      const MemoryMap::Entry* host = memory.find(request.target.address);
      const std::uint64_t mapped = address_of(*request.created);
      if (host == nullptr || mapped == request.target.address) break;
      Allocation alias = *host;
      alias.address += mapped - request.target.address;
      memory.add(alias, true);
      break;
    }
    case Verb::enable_peer:
      memory.enable_peer(call.device, static_cast<Id>(request.device));
      break;
    default:
      break;
  }
}

void Recorder::State::describe(Operation& operation, Work work) {
  memory.locate(work.accesses);
  if (!work.name.empty()) operation.name = rows.name(work.name);
  operation.accesses = std::move(work.accesses);
  operation.amount = work.amount;
  operation.nominal = work.nominal;
  operation.provenance = work.provenance;
  operation.narrow = work.narrow;
}

Operation Recorder::State::operation_of(const Pending& pending) {
  const Request& request = pending.request;
  Operation operation;
  if (request.payload == Payload::copy) operation = memory.copy(request);
  if (request.payload == Payload::fill) operation = memory.fill(request);
  if (request.payload == Payload::prefetch) operation = prefetch_of(request);
  if (request.payload == Payload::host_function) operation.kind = OperationKind::host_function;
  if (request.payload == Payload::kernel && !pending.hidden) {
    describe(operation,
             pending.described ? *pending.described : Work{kernel_name(request.launch.symbol)});
  }
  operation.site = pending.call.site;
  const Id stream = pending.call.stream;
  operation.device = stream == none ? pending.call.device : trace.streams[stream].device;
  return operation;
}

int Recorder::State::priority_for(const Pending& pending) const {
  const auto given = pending.request.attributes.priority;
  return given ? options.clamp_priority(*given) : handles.priority(pending.call.stream);
}

void Recorder::State::queue(Pending& pending, Operation operation) {
  operation.stream = pending.call.stream;
  if (operation.kind == OperationKind::kernel && operation.priority == stream_priority) {
    const int priority = priority_for(pending);
    if (priority != trace.streams[operation.stream].priority) operation.priority = priority;
  }
  operation.faults = memory.faults(operation);
  pending.operations.push_back(std::move(operation));
}

bool Recorder::State::load_kernel(const Pending& pending) {
  // The runtime passes a stub or a handle, and only a launch is sure to reach the driver.
  const Handle given = pending.request.launch.function;
  const Handle seen = pending.seen.kernel != nullptr ? pending.seen.kernel : given;
  const bool is_new = loaded_kernels.emplace(pending.call.device, given).second;
  return is_new && (seen == given || loaded_kernels.emplace(pending.call.device, seen).second);
}

void Recorder::State::submit(Pending& pending) {
  Request& request = pending.request;
  if (request.payload == Payload::copies) {
    for (std::size_t index = 0; index < request.count; ++index) {
      select_copy(request, index);
      submit(pending);
    }
    return;
  }

  if (request.payload == Payload::kernel && !request.driver) {
    const bool is_new = load_kernel(pending);
    pending.call.lazy_load =
        is_new && pending.loads_lazily && !captures.position(pending.call.stream);
  }
  Operation operation = operation_of(pending);
  const bool prefetches = request.payload == Payload::prefetch;
  if (prefetches) {
    pending.call.address = bounded_address(request.target.address);
    pending.call.size = request.size;
  }
  const bool moves_bytes =
      prefetches || request.payload == Payload::copy || request.payload == Payload::fill;
  if (moves_bytes && operation.amount == 0) {
    pending.call.kind = CallKind::other;  // CUDA returns at once, and queues nothing
  } else if (captures.position(pending.call.stream) != nullptr) {
    operation.priority = priority_for(pending);
    capture_launch(pending, {request.payload, std::move(operation), pending.attachment});
  } else {
    queue(pending, std::move(operation));
  }
}

}  // namespace overlab::record
