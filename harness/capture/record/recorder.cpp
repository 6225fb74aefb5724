#include "capture/record/recorder.h"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "capture/record/stack.h"
#include "capture/record/state.h"

namespace overlab::record {
namespace {

thread_local int hidden_depth = 0;

/// Runs a function when the scope ends, also by an exception of the solution's.
template <typename Function>
struct Finally {
  Function function;
  ~Finally() { function(); }
};
template <typename Function>
Finally(Function) -> Finally<Function>;

}  // namespace

Recorder::Hidden::Hidden() { ++hidden_depth; }
Recorder::Hidden::~Hidden() { --hidden_depth; }
bool Recorder::Hidden::active() { return hidden_depth > 0; }

Recorder::State::State(Options given) : options(std::move(given)) {
  if (!options.clock) {
    options.clock = [epoch = std::chrono::steady_clock::now()] {
      return std::chrono::nanoseconds(std::chrono::steady_clock::now() - epoch).count();
    };
  }
  if (!options.clamp_priority) {
    options.clamp_priority = [](int priority) { return std::clamp(priority, -5, 0); };
  }
}

HostRun Recorder::State::run_host_function(Id operation, const std::function<void()>& body) {
  HostRun run;
  HostRun* outer = nullptr;
  {
    const std::lock_guard lock(mutex);
    if (host_watch) host_watch->begin_host_function();
    host_function_began(operation);
    outer = std::exchange(thread().host_run, &run);
    watches.host_function_begins();
    run.start = options.clock();
  }
  {
    // The function is the program's, even when the harness's own wait is what runs it.
    const Finally restore{[&, depth = std::exchange(hidden_depth, 0)] {
      hidden_depth = depth;
      const std::lock_guard lock(mutex);
      if (host_watch) host_watch->end_host_function(run.work);
      thread().host_run = outer;
      watches.host_function_ends();
      run.end = options.clock();
    }};
    body();
  }
  return run;
}

void Recorder::State::host_function_began(Id operation) {
  if (host_watch) host_watch->host_function_began(operation);
}

void Recorder::State::apply_host_run(Id operation, HostRun run) {
  if (operation == none) return;
  const std::lock_guard lock(mutex);
  Operation& row = trace.operations[operation];
  describe(row, std::move(run.work));
  row.timed = true;
  row.start = run.start;
  row.end = std::max(run.start, run.end);
  rows.changed(none, operation);
}

void Recorder::State::crashed(std::span<const std::uintptr_t> stack, std::uint64_t address) {
  const std::lock_guard lock(mutex);
  if (host_watch) host_watch->stop();
  Call call = new_call("fatal signal", rows.site(stack));
  // CUDA follows a stream's handle before it announces the call, so a stale one is not seen.
  if (innermost_module(trace.sites[call.site]).starts_with("libcuda") && trace.measured()) {
    Call failed = call;
    failed.outcome = Outcome::failed;
    failed.name = rows.name("a CUDA call");
    failed.error = rows.name("a crash, which a bad handle can cause");
    rows.add(failed, {});
  }
  // So that the report can say whose memory the host touched.
  if (const auto touched = memory.find(address)) {
    call.memory = touched->memory;
    call.address = touched->address;
  }
  rows.add(call, {});
}

Recorder::Recorder(Options options) : state_(std::make_unique<State>(std::move(options))) {}
Recorder::~Recorder() = default;

void Recorder::enter(std::string_view name, const void* params, std::string_view symbol) {
  state_->enter(name, params, symbol);
}

Id Recorder::exit(int result, Attachment attachment) {
  return state_->exit(result, std::move(attachment), {}).call;
}

void Recorder::returned(Id call) {
  const std::lock_guard lock(state_->mutex);
  state_->rows.returned(call, now());
  state_->thread().waits_after_exit = false;
}

Id Recorder::host_work(Work work, const std::function<void()>& body) {
  State& state = *state_;
  Id row = none;
  bool flooded = false;
  if (!Hidden::active()) {
    const std::lock_guard lock(state.mutex);
    Thread& self = state.thread();
    if (self.host_run != nullptr) {
      Work& whole = self.host_run->work;
      const bool declared = work.provenance == Provenance::declared;
      if (whole.name.empty() || (declared && whole.provenance != Provenance::declared)) {
        whole.name = work.name;
      }
      whole.accesses.insert(whole.accesses.end(), work.accesses.begin(), work.accesses.end());
      whole.nominal += work.nominal;
      if (declared) {
        whole.amount += work.amount;
        whole.provenance = Provenance::declared;
      }
    } else {
      state.look_at_watches();
      Call call = state.new_call(work.name, self.sites.current(state.rows));
      call.kind = CallKind::host_work;
      Operation operation{.kind = OperationKind::host_work,
                          .timed = true,
                          .site = call.site,
                          .device = call.device,
                          .start = call.start,
                          .end = call.start};
      state.describe(operation, std::move(work));
      std::vector<Operation> operations{std::move(operation)};
      state.watches.observe(call, operations);
      row = state.rows.finish(none, call, std::move(operations), self.polling);
      flooded = state.rows.newly_flooded();
    }
  }
  if (flooded && state.options.flooded) state.options.flooded();
  body();
  if (row == none) return none;
  const std::lock_guard lock(state.mutex);
  state.rows.returned(row, now());
  const Call& call = state.trace.calls[row];
  state.trace.operations[call.first_operation].end = call.end;
  return row;
}

Id Recorder::sleep(std::string_view name, const std::function<void()>& body) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  Thread& self = state.thread();
  if (Hidden::active() || self.host_run != nullptr) {
    lock.unlock();
    body();
    return none;
  }
  state.look_at_watches();
  Call call = state.new_call(name, self.sites.current(state.rows));
  call.kind = CallKind::sleep;
  lock.unlock();
  body();
  lock.lock();
  call.end = now();
  return state.rows.finish(none, call, {}, self.polling);
}

void Recorder::run_host_function(Id operation, const std::function<void()>& body) {
  state_->apply_host_run(operation, state_->run_host_function(operation, body));
}

void Recorder::set_footprint(Id id, std::vector<Access> accesses) {
  const std::lock_guard lock(state_->mutex);
  state_->memory.locate(accesses);
  Operation& operation = state_->trace.operations.at(id);
  for (const Access& guess : operation.accesses) {
    const Allocation* const given = state_->memory.find(guess.address);
    for (Access& access : accesses) {
      const bool inside = given != nullptr ? access.address - given->address < given->size
                                           : access.address - guess.address < guess.size;
      if (inside) access.element = guess.element;
    }
  }
  operation.accesses = std::move(accesses);
  operation.provenance = Provenance::measured;
  if (state_->host_watch) state_->host_watch->update(id);
  state_->rows.changed(none, id);
}

void Recorder::amend(Id operation, const std::function<void(Operation&)>& change) {
  const std::lock_guard lock(state_->mutex);
  Operation& row = state_->trace.operations.at(operation);
  const Provenance before = row.provenance;
  change(row);
  if (state_->host_watch && row.provenance != before) state_->host_watch->update(operation);
  state_->rows.changed(none, operation);
}

void Recorder::watch_sources(bool on) {
  const std::lock_guard lock(state_->mutex);
  state_->watches.enable(on);
}

void Recorder::watch_host(bool on, const HostWatching& how) {
  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  if (on && how.managed) state.residency.emplace(state);
  const auto guard =
      reinterpret_cast<host::Guard* (*)()>(dlsym(RTLD_DEFAULT, host::guard_function));
  if (guard == nullptr) {
    if (on) state.rows.add_limit("The host's own reads and writes were not watched.");
    return watch_sources(on);
  }
  if (on) {
    watch_sources(false);
    state.host_watch.emplace(state, *guard(), how);
  } else if (state.host_watch) {
    state.host_watch->stop();
  }
}

void Recorder::resume_watching() {
  if (state_->host_watch) state_->host_watch->resume();
}

Id Recorder::settle() {
  const std::lock_guard lock(state_->mutex);
  state_->look_at_watches();
  state_->watches.forget_all();
  for (auto& [serial, thread] : state_->threads) state_->rows.end_polling(thread.polling);
  return state_->rows.settle();
}

Nanos Recorder::now() const { return state_->options.clock(); }

Recorder::Locked Recorder::lock() { return {state_->mutex, state_->trace}; }

Attachment Recorder::take_attachment(Id operation) {
  const std::lock_guard lock(state_->mutex);
  auto taken = state_->attachments.extract(operation);
  return taken ? std::move(taken.mapped()) : nullptr;
}

Id Recorder::stream_id(Handle stream) {
  const std::lock_guard lock(state_->mutex);
  const Thread& self = state_->thread();
  return state_->handles.stream(Handles::spelt_out(stream, false), self.device, self.serial);
}

Id Recorder::current_device() {
  const std::lock_guard lock(state_->mutex);
  return state_->thread().device;
}

void Recorder::set_current_device(Id device) {
  const std::lock_guard lock(state_->mutex);
  state_->thread().device = device;
}

void Recorder::add_variable(std::string name, const Allocation& place) {
  const std::lock_guard lock(state_->mutex);
  state_->memory.add(place, true);
  state_->trace.variables.push_back({std::move(name), place.address, place.size});
}

std::optional<Allocation> Recorder::find_allocation(std::uint64_t address) const {
  const std::lock_guard lock(state_->mutex);
  const Allocation* found = state_->memory.find(address);
  return found ? std::optional(*found) : std::nullopt;
}

std::optional<Allocation> Recorder::find_registered(std::uint64_t begin, std::uint64_t end) const {
  const std::lock_guard lock(state_->mutex);
  const Allocation* found = state_->memory.first_from(begin);
  if (found == nullptr || !found->registered || found->address >= end) return std::nullopt;
  return *found;
}

std::vector<Allocation> Recorder::allocations() const {
  const std::lock_guard lock(state_->mutex);
  return state_->memory.all();
}

}  // namespace overlab::record
