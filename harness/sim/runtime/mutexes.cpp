#include <pthread.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <unordered_map>

#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

/// Anything shorter is a look at the device, as when a pool is searched for a free stream.
constexpr Nanos shortest_wait = 20 * microsecond;

/// A mutex that the solution's own code took.
struct Hold {
  const void* mutex = nullptr;
  Nanos since = 0;
  bool waited = false;
  bool made_waiting_call = false;
};

// No destructor, since mutexes are still taken while a thread ends.
thread_local std::array<Hold, 16> slots;
thread_local std::size_t slots_used = 0;
thread_local bool in_table = false;

std::span<Hold> holds() { return {slots.data(), slots_used}; }

/// Raises the time that a mutex carries to `time` at least, and returns it.
Nanos carry(const void* mutex, Nanos time) {
  static constinit std::mutex guard;
  static auto* const table = new std::unordered_map<const void*, Nanos>;  // outlives every thread
  in_table = true;
  {
    const std::lock_guard lock(guard);
    if (const auto found = table->find(mutex); found != table->end()) {
      time = found->second = std::max(found->second, time);
    } else if (time > 0) {
      table->emplace(mutex, time);
    }
  }
  in_table = false;
  return time;
}

int after_locking(const void* mutex, int error) {
  if (error == 0) note_locked(mutex);
  return error;
}

}  // namespace

void note_locked(const void* mutex) {
  HostThread* const thread = thread_in_own_code();
  if (thread == nullptr || in_table || slots_used == slots.size()) return;
  thread->clock = std::max(thread->clock, carry(mutex, 0));
  host_order::take_word(mutex);
  slots[slots_used++] = {mutex, thread->clock};
}

void note_unlocking(const void* mutex) {
  const auto hold = std::ranges::find(holds(), mutex, &Hold::mutex);
  if (hold == holds().end()) return;
  if (HostThread* const thread = thread_in_own_code()) {
    thread->clock = std::max(thread->clock, carry(mutex, hold->waited ? thread->clock : 0));
  }
  if (hold->made_waiting_call) {
    host_order::forget_word(mutex);
    host_order::leave_word(mutex);
  }
  *hold = slots[--slots_used];
}

void note_waiting_call() {
  for (Hold& hold : holds()) hold.made_waiting_call = true;
}

void note_device_wait(Nanos since) {
  const Nanos time = now();
  for (Hold& hold : holds()) {
    if (hold.since > since || time - since < shortest_wait) continue;
    hold.waited = true;
    carry(hold.mutex, time);
  }
}

void follow_held_mutexes() {
  HostThread* const thread = thread_in_own_code();
  if (thread == nullptr) return;
  for (const Hold& hold : holds()) thread->clock = std::max(thread->clock, carry(hold.mutex, 0));
}

}  // namespace overlab::sim

using namespace overlab::sim;

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static const auto lock = next_definition<int(pthread_mutex_t*)>(__func__);
  return after_locking(mutex, lock(mutex));
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  static const auto try_lock = next_definition<int(pthread_mutex_t*)>(__func__);
  return after_locking(mutex, try_lock(mutex));
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  static const auto unlock = next_definition<int(pthread_mutex_t*)>(__func__);
  note_unlocking(mutex);
  return unlock(mutex);
}
