// The two ends of a call.
#include <driver_types.h>

#include <atomic>
#include <utility>

#include "capture/record/request.h"
#include "capture/record/state.h"

namespace overlab::record {
namespace {

CallKind kind_of(Verb verb) {
  switch (verb) {
    case Verb::submit:
      return CallKind::submit;
    case Verb::blocking_copy:
      return CallKind::blocking_copy;
    case Verb::graph_launch:
      return CallKind::graph_launch;
    case Verb::event_record:
      return CallKind::event_record;
    case Verb::stream_wait:
      return CallKind::stream_wait;
    case Verb::device_record:
      return CallKind::device_record;
    case Verb::device_wait:
      return CallKind::device_wait;
    case Verb::device_sync:
    case Verb::device_reset:
      return CallKind::device_sync;
    case Verb::stream_sync:
      return CallKind::stream_sync;
    case Verb::event_sync:
      return CallKind::event_sync;
    case Verb::stream_query:
      return CallKind::stream_query;
    case Verb::event_query:
      return CallKind::event_query;
    case Verb::allocate:
    case Verb::register_memory:
      return CallKind::allocate;
    case Verb::release:
      return CallKind::release;
    case Verb::allocate_async:
      return CallKind::allocate_async;
    case Verb::release_async:
      return CallKind::release_async;
    case Verb::stream_create:
      return CallKind::stream_create;
    case Verb::stream_destroy:
      return CallKind::stream_destroy;
    case Verb::event_create:
      return CallKind::event_create;
    case Verb::event_export:
      return CallKind::event_export;
    case Verb::event_import:
      return CallKind::event_import;
    case Verb::event_destroy:
      return CallKind::event_destroy;
    case Verb::capture_begin:
      return CallKind::capture_begin;
    case Verb::capture_end:
      return CallKind::capture_end;
    case Verb::instantiate:
      return CallKind::graph_instantiate;
    case Verb::graph_destroy:
    case Verb::executable_destroy:
      return CallKind::graph_destroy;
    default:
      return CallKind::other;
  }
}

bool is_query(CallKind kind) {
  return kind == CallKind::stream_query || kind == CallKind::event_query;
}

bool queues_operations(Verb verb) {
  return verb == Verb::submit || verb == Verb::blocking_copy || verb == Verb::graph_launch;
}

bool takes_stream(Verb verb) {
  return queues_operations(verb) || verb == Verb::event_record || verb == Verb::stream_wait ||
         verb == Verb::stream_sync || verb == Verb::stream_query || verb == Verb::allocate_async ||
         verb == Verb::release_async || verb == Verb::stream_destroy ||
         verb == Verb::stream_set_attribute || verb == Verb::stream_copy_attributes ||
         verb == Verb::capture_begin || verb == Verb::capture_end || verb == Verb::capture_update ||
         verb == Verb::capture_info;
}

bool needs_hooks(const Request& request) {
  return request.payload == Payload::kernel || request.verb == Verb::symbol_address ||
         request.context.handle != nullptr;
}

/// These return an earlier call's error, or text.
bool reports_errors(std::string_view name) {
  return name == "cudaGetLastError" || name == "cudaPeekAtLastError" ||
         name == "cudaGetErrorString" || name == "cudaGetErrorName" ||
         name == "cudaCreateChannelDesc";
}

/// A destructor that runs after CUDA has shut down is told so, and has done no wrong.
bool is_harmless(int result, std::string_view name) {
  return result == cudaErrorCudartUnloading || reports_errors(name);
}

}  // namespace

Thread& Recorder::State::thread() {
  // A plain number, because CUDA is also called after a thread's other locals are destroyed.
  static std::atomic<std::uint64_t> serials = 0;
  thread_local const std::uint64_t serial = ++serials;
  Thread& found = threads[serial];
  found.serial = serial;
  found.handle = pthread_self();
  return found;
}

Call Recorder::State::new_call(std::string_view name, Id site) {
  Thread& self = thread();
  if (self.number == none) self.number = numbered_threads++;
  const Nanos time = options.clock();
  return {.in_host_function = self.host_run != nullptr,
          .name = rows.name(name),
          .site = site,
          .thread = self.number,
          .device = self.device,
          .start = time,
          .end = time};
}

void Recorder::State::look_at_watches() {
  if (host_watch) host_watch->collect();
  for (const Access& written : watches.changes()) {
    Call call = new_call("host write", none);
    call.kind = CallKind::host_work;
    rows.end_polling(thread().polling);
    rows.add(call, {{.kind = OperationKind::host_work,
                     .noticed = true,
                     .name = call.name,
                     .device = call.device,
                     .accesses = {written}}});
  }
}

void Recorder::State::warn_watches(Pending& pending) {
  const Request& request = pending.request;
  if (!queues_operations(request.verb) || request.payload == Payload::prefetch) return;
  if (request.payload == Payload::copy) {
    watches.expect_writes(pending.call, memory.copy(request));
  } else if (request.payload == Payload::fill) {
    watches.expect_writes(pending.call, memory.fill(request));
  } else {
    pending.paused_watches = true;
    watches.pause();
  }
}

void Recorder::State::look_up(Pending& pending) {
  Request& request = pending.request;
  Call& call = pending.call;
  const Thread& self = thread();
  call.kind = kind_of(request.verb);
  call.device = self.device;
  // Said now, because CUDA may crash on a destroyed handle rather than refuse it.
  const auto refuse_handle = [&] {
    call.outcome = Outcome::failed;
    call.error = rows.name(error_name(cudaErrorInvalidResourceHandle));
  };
  if (takes_stream(request.verb)) {
    request.stream = Handles::spelt_out(request.stream, request.per_thread);
    call.stream = handles.stream(request.stream, self.device, self.serial);
    if (call.stream == none && handles.destroyed_stream(request.stream) != none) {
      call.stream = handles.destroyed_stream(request.stream);
      refuse_handle();
    }
  }
  if (call.kind != CallKind::other) {
    std::tie(call.other_event, call.event) =
        handles.in_order(handles.event(request.other_event), handles.event(request.event));
    if (call.outcome == Outcome::ok && handles.destroyed_event(request.event) != none) {
      call.event = handles.destroyed_event(request.event);
      pending.stale_event = true;
      refuse_handle();
    }
  }
  if (request.verb == Verb::release || request.verb == Verb::release_async) {
    call.address = bounded_address(request.target.address);
    const MemoryMap::Entry* entry = memory.find(call.address);
    if (entry != nullptr && entry->address == call.address) {
      pending.released = *entry;
      watches.forget(entry->address, entry->end());
      if (host_watch) host_watch->forget({entry->address, entry->end()});
    }
  }
  if (request.verb == Verb::device_reset || request.verb == Verb::context_end) {
    watches.forget_all();
    if (host_watch) host_watch->forget(host::all_bytes);
  }
  if (request.verb == Verb::node_add && request.nodes != nullptr) {
    pending.dependencies.assign(request.nodes, request.nodes + request.count);
  }
  pending.graph_number = graphs.number(request.executable ? request.executable : request.graph);
}

void Recorder::State::enter(std::string_view name, const void* params, std::string_view symbol) {
  if (host_watch) host_watch->enter();
  Pending pending{.request = decode(name, params), .hidden = Hidden::active()};
  pending.request.launch.symbol = symbol;

  std::optional<Submission> submission;
  bool flooded = false;
  {
    const std::lock_guard lock(mutex);
    Thread& self = thread();
    if (!pending.hidden) {
      if (host_watch) host_watch->begin(kind_of(pending.request.verb));
      look_at_watches();
      pending.call = new_call(pending.request.name, self.sites.current(rows));
    }
    look_up(pending);
    const Call& call = pending.call;
    if (!pending.hidden) {
      warn_watches(pending);
      if (!rows.may_fold(self.polling, call)) pending.row = rows.begin(call);
      flooded = rows.newly_flooded();
      // Even on another stream, a hook's work could break this thread's capture.
      const bool capturing = captures.position(call.stream) || captures.on_thread(self.number);
      if (queues_operations(pending.request.verb) && call.stream != none && !capturing &&
          call.outcome == Outcome::ok && !call.in_host_function) {
        submission = {call.site, call.stream, pending.request.stream, call.kind};
        if (host_watch && call.kind == CallKind::submit) host_watch->submits(pending.request);
      }
    }
    self.pending.push_back(std::move(pending));
  }
  const Hidden hidden;
  if (flooded && options.flooded) options.flooded();
  if (submission && options.before_submit) options.before_submit(*submission);
}

void Recorder::State::ask_hooks(Pending& pending) const {
  const Hidden hidden;
  const Request& request = pending.request;
  if (request.verb == Verb::symbol_address && options.variable_size) {
    pending.variable_size = options.variable_size(address_of(*request.created));
  }
  if (request.context.handle != nullptr && options.device_of) {
    pending.context_device = options.device_of(request.context.handle, request.context.green);
  }
  if (request.payload == Payload::kernel && !pending.hidden) {
    if (options.describe) pending.described = options.describe(request.launch);
    pending.loads_lazily = options.loads_lazily && options.loads_lazily();
  }
}

Recorder::State::Result Recorder::State::exit(int result, Attachment attachment, const Seen& seen) {
  std::unique_lock lock(mutex);
  Thread& self = thread();
  if (self.pending.empty()) return {};
  Pending pending = std::move(self.pending.back());
  self.pending.pop_back();
  const Request& request = pending.request;
  Call& call = pending.call;
  call.end = options.clock();
  pending.attachment = std::move(attachment);
  pending.seen = seen;
  if (seen.arguments != nullptr) pending.request.launch.arguments = seen.arguments;

  if (result == cudaSuccess && needs_hooks(request)) {
    lock.unlock();
    ask_hooks(pending);
    lock.lock();
  }

  if (pending.paused_watches) watches.resume();
  if (host_watch) host_watch->exit();
  if (pending.stale_event && (result == cudaSuccess || result == cudaErrorNotReady)) {
    // The handle may have been given out again by a call that is not recorded.
    call.outcome = Outcome::ok;
    call.error = call.event = none;
  }
  if (result == cudaSuccess) {
    // A destroyed stream that CUDA happened to accept stays a failed call.
    if (call.outcome == Outcome::ok) apply(pending);
  } else if (result == cudaErrorNotReady && is_query(call.kind)) {
    call.outcome = Outcome::not_ready;
  } else if (is_harmless(result, request.name)) {
    call.kind = CallKind::other;
  } else {
    call.outcome = Outcome::failed;
    call.error = rows.name(error_name(result));
    // A capture that went wrong is over all the same.
    if (request.verb == Verb::capture_end) captures.end(call.stream);
  }
  if (pending.hidden) return {};
  self.waits_after_exit = seen.goes_on;
  return {write(pending), pending.launched};
}

Id Recorder::State::write(Pending& pending) {
  Thread& self = thread();
  Call& call = pending.call;
  if (call.captured) call.kind = CallKind::other;
  call.escaped_capture = !pending.operations.empty() && captures.on_thread(self.number);

  write_events_before(pending);

  const auto first = static_cast<Id>(trace.operations.size());
  for (Id index = 0; index < pending.operations.size(); ++index) {
    const Attachment& attachment =
        pending.launched ? pending.launched->attachments[index] : pending.attachment;
    if (attachment) attachments[first + index] = attachment;
  }
  watches.observe(call, pending.operations);
  if (host_watch) host_watch->observe(call, pending.operations);
  if (sources) sources->observe(call, pending.operations);
  const Id row = rows.finish(std::exchange(pending.row, none), call, std::move(pending.operations),
                             self.polling);
  write_events_after(pending);
  return row;
}

}  // namespace overlab::record
