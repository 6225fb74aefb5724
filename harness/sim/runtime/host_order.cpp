#include "sim/runtime/host_order.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "capture/record/state.h"
#include "model/host_waits.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim::host_order {
namespace {

constexpr Nanos longest_sleep = 60'000 * millisecond;

/// By thread: the row of its latest call that is known to have returned.
using Word = std::map<Id, Id>;

struct Listener {
  Word heard;                ///< what its next call follows, its own last one included
  Word followed;             ///< what the trace says already
  std::vector<Id> holds_up;  ///< threads that will hear of the call that it is in
  Nanos held_until = 0;      ///< when the latest wait that held it up returned
  bool polls = false;
};

struct Words {
  std::unordered_map<Id, Listener> threads;
  std::unordered_map<const void*, Word> places;
  bool has_host_functions = false;
};

constinit std::atomic<record::Recorder*> listening = nullptr;
/// Threads and teams that have not been joined. It counts from before the first CUDA call.
constinit std::atomic<int> forks_open = 0;
constinit std::atomic<Id> awaited_function = none;

/// Taking the lock comes back here, as taking any mutex does, and then nothing is done.
void with_words(const std::function<void(Words&, Listener&)>& use) {
  static constinit std::mutex mutex;
  thread_local bool inside = false;
  if (listening == nullptr || inside) return;
  inside = true;
  const Id self = this_thread().number;
  {
    const std::lock_guard lock(mutex);
    static auto* const words = new Words;  // outlives every thread
    use(*words, words->threads[self]);
  }
  inside = false;
}

void merge(Word& into, const Word& from) {
  for (const auto& [thread, row] : from) into[thread] = std::max(into[thread], row);
}

/// Gives each call that the thread has newly heard of a row, which from then on stands for it.
void write_waits() {
  const Id self = this_thread().number;
  std::vector<Id> awaited;
  with_words([&](Words&, Listener& listener) {
    this_thread().clock = std::max(now(), listener.held_until);
    std::erase_if(listener.heard, [&](const auto& entry) {
      const auto [thread, row] = entry;
      if (thread == self) return false;
      const auto [known, is_new] = listener.followed.try_emplace(thread, row);
      if (is_new || known->second < row) awaited.push_back(known->second = row);
      return true;
    });
  });
  for (const Id earlier : awaited) {
    record::Recorder::State& state = listening.load()->state();
    std::unique_lock lock(state.mutex);
    Call call = state.new_call(model::thread_wait_name, none);
    call.size = state.trace.calls.size() - earlier;
    const Id row = state.rows.add(call, {});
    lock.unlock();
    after_call(row);
  }
}

/// Says of the thread's last call that it then waited for this operation.
void write_signal(Id operation) {
  Id row = none;
  with_words([&](Words&, Listener& listener) {
    const auto last = listener.heard.find(this_thread().number);
    if (last != listener.heard.end()) row = last->second;
  });
  record::Recorder& recorder = *listening;
  const record::Recorder::Locked trace = recorder.lock();
  if (row == none || row < trace->operations[operation].call) return;
  trace->calls[row].then_awaited = operation;
  recorder.state().rows.changed(row, none);
}

}  // namespace

void start(record::Recorder& recorder) { listening = &recorder; }

void stop() { listening = nullptr; }

bool is_started() { return listening != nullptr; }

bool has_lone_thread() { return is_started() && forks_open == 0; }

void before_call() {
  if (listening == nullptr || record::Recorder::Hidden::active()) return;
  if (this_thread().in_host_function) return;
  write_waits();
  if (const Id operation = awaited_function.exchange(none); operation != none)
    write_signal(operation);
}

bool after_call(Id row) {
  if (listening == nullptr || row == none) return false;
  Call call;
  bool queues_function = false;
  {
    const record::Recorder::Locked trace = listening.load()->lock();
    call = trace->calls[row];
    for (Id id = call.first_operation; id < call.first_operation + call.operation_count; ++id) {
      queues_function |= trace->operations[id].kind == OperationKind::host_function;
    }
  }
  with_words([&](Words& words, Listener& listener) {
    const Word returned = {{this_thread().number, row}};
    merge(listener.heard, returned);
    for (const Id other : std::exchange(listener.holds_up, {})) {
      Listener& held = words.threads[other];
      merge(held.heard, returned);
      held.held_until = std::max(held.held_until, now());
    }
    if (call.outcome == Outcome::not_ready) listener.polls = true;
    if (call.operation_count > 0) listener.polls = false;
    words.has_host_functions |= queues_function;
  });
  return call.kind == CallKind::device_sync || call.kind == CallKind::stream_sync ||
         call.kind == CallKind::event_sync || call.kind == CallKind::blocking_copy;
}

void leave_word(const void* place) {
  with_words([&](Words& words, Listener& listener) { merge(words.places[place], listener.heard); });
}

void take_word(const void* place) {
  with_words([&](Words& words, Listener& listener) {
    const auto left = words.places.find(place);
    if (left != words.places.end()) merge(listener.heard, left->second);
  });
}

void forget_word(const void* place) {
  with_words([&](Words& words, Listener&) { words.places.erase(place); });
}

void fork_threads(const void* place) {
  ++forks_open;
  // Otherwise each of a row of threads would hear of all that came before it.
  before_call();
  forget_word(place);
  leave_word(place);
}

void join_threads(const void* place) {
  --forks_open;
  take_word(place);
  forget_word(place);
}

void note_holding_up(std::vector<Id> threads) {
  with_words([&](Words&, Listener& listener) { listener.holds_up = std::move(threads); });
}

void note_awaited(Id operation) { awaited_function = operation; }

void note_sleep(Nanos duration) {
  bool counts = false;
  with_words([&](Words& words, Listener& listener) {
    counts = forks_open == 0 && !listener.polls && !words.has_host_functions;
  });
  if (!counts) return;
  const CpuScope scope(CpuScope::Owner::harness);
  before_call();
  record::Recorder& recorder = *listening;
  const Id row = recorder.sleep("sleep", [] {});
  if (row == none) return;
  const record::Recorder::Locked trace = recorder.lock();
  trace->calls[row].size = std::min(duration, longest_sleep);
  recorder.state().rows.changed(row, none);
}

}  // namespace overlab::sim::host_order
