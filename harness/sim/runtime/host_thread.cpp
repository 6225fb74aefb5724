// Each thread has a virtual clock. A new thread starts at its creator's time and a join takes the
// later of two, which is why pthread_create and pthread_join are defined here.
#include "sim/runtime/host_thread.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "sim/runtime/host_order.h"

namespace overlab::sim {
namespace {

using Doing = HostThread::Doing;
using Owner = CpuScope::Owner;

/// Shorter stretches of a solution's own code are left out: they are mostly the machine's noise.
constexpr Nanos shortest_counted = 150 * microsecond;
/// A host function may itself be waiting for the thread that wants to know its end.
constexpr std::chrono::milliseconds signal_patience{100};

struct Threads {
  std::mutex mutex;
  std::vector<HostThread*> living;
  std::unordered_map<pthread_t, Nanos> ended;
  Id count = 0;
  std::atomic<int> starting = 0;  ///< created, and not yet among the living
  std::atomic<Nanos> floor = 0;
  std::atomic<Nanos> latest = 0;

  std::atomic<std::uint64_t> signals = 0;
  std::condition_variable signal_ended;
  bool signalling = false;
  Nanos signal_time = 0;
};

/// Never destroyed: threads and static destructors may make calls while the process exits.
Threads& threads() {
  static auto* const all = [] {
    // The child of a fork has none of the other threads, so none of them may hold the lock.
    const auto unlock = [] { threads().mutex.unlock(); };
    pthread_atfork([] { threads().mutex.lock(); }, unlock, unlock);
    return new Threads;
  }();
  return *all;
}

thread_local HostThread current;

void raise(std::atomic<Nanos>& bound, Nanos time) {
  Nanos seen = bound;
  while (seen < time && !bound.compare_exchange_weak(seen, time)) {
  }
}

class Membership {
 public:
  Membership() {
    current.system_id = gettid();
    pthread_getcpuclockid(pthread_self(), &current.cpu_clock);
    current.signals_seen = threads().signals;
    const std::lock_guard lock(threads().mutex);
    current.number = threads().count++;
    threads().living.push_back(&current);
  }

  ~Membership() {
    const std::lock_guard lock(threads().mutex);
    std::erase(threads().living, &current);
    threads().ended[pthread_self()] = current.clock;
  }
};

bool follow_signals(HostThread& thread) {
  Threads& all = threads();
  if (thread.in_host_function || thread.signals_seen == all.signals) return false;
  std::unique_lock lock(all.mutex);
  all.signal_ended.wait_for(lock, signal_patience, [&] { return !all.signalling; });
  thread.signals_seen = all.signals;
  thread.clock = std::max(thread.clock, all.signal_time);
  return true;
}

void change_owner(HostThread& thread, Owner owner) {
  if (thread.owner == Owner::solution) {
    const Nanos used = read_clock(CLOCK_THREAD_CPUTIME_ID) - thread.cpu_mark;
    follow_held_mutexes();
    thread.doing = Doing::harness_code;
    if (!follow_signals(thread) && used > shortest_counted) thread.clock += used;
  }
  raise(threads().latest, thread.clock);
  thread.reached = thread.clock;
  thread.owner = owner;
  ++thread.scope_changes;
  if (thread.solution_scopes == 0 || thread.in_host_function) {
    thread.doing = Doing::nothing;
  } else {
    thread.doing = owner == Owner::solution ? Doing::own_code : Doing::harness_code;
  }
  if (owner == Owner::solution) thread.cpu_mark = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

struct Start {
  void* (*routine)(void*);
  void* argument;
  Nanos clock;
  Owner owner;
};

const void* place_of(pthread_t thread) { return reinterpret_cast<const void*>(thread); }

/// Leaves word for whoever joins the thread, also when it ends by pthread_exit.
struct Farewell {
  ~Farewell() {
    host_order::forget_word(place_of(pthread_self()));
    host_order::leave_word(place_of(pthread_self()));
  }
};

void* start_thread(void* pointer) {
  if (static_cast<Start*>(pointer)->owner == Owner::solution) host_order::take_word(pointer);
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(pointer));
  this_thread().clock = start.clock;
  const CpuScope scope(start.owner);
  if (start.owner != Owner::solution) return start.routine(start.argument);
  --threads().starting;
  const Farewell farewell;
  return start.routine(start.argument);
}

}  // namespace

HostThread& this_thread() {
  if (current.number == none) {
    thread_local const Membership membership;
  }
  if (!current.in_host_function) current.clock = std::max<Nanos>(current.clock, threads().floor);
  return current;
}

HostThread* thread_in_own_code() { return current.doing == Doing::own_code ? &current : nullptr; }

HostThread* thread_running_the_program() {
  const bool in_own_function = current.in_host_function && current.owner == Owner::solution;
  return in_own_function ? &current : thread_in_own_code();
}

void pause_clock(bool paused) {
  // Less than this between two pauses is mostly the system's own time in delivering a signal.
  constexpr Nanos delivery = 15 * microsecond;
  thread_local Nanos last = 0;
  const Nanos time = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!paused || time - last < delivery)
    current.cpu_mark += time - std::max(last, current.cpu_mark);
  last = time;
}

void visit_threads(const std::function<void(const HostThread&)>& visit) {
  const std::lock_guard lock(threads().mutex);
  for (const HostThread* thread : threads().living) visit(*thread);
}

bool solution_has_several_threads() {
  const std::lock_guard lock(threads().mutex);
  return std::ranges::count_if(threads().living, [](const HostThread* thread) {
           return thread->doing != Doing::nothing;
         }) > 1;
}

bool solution_has_a_thread() {
  bool found = threads().starting > 0;
  visit_threads([&](const HostThread& thread) { found |= thread.doing != Doing::nothing; });
  return found;
}

bool solution_is_starting_a_thread() { return threads().starting > 0; }

void align_clocks(Nanos time) {
  raise(threads().floor, std::max<Nanos>({time, threads().latest, this_thread().clock}));
}

void begin_signal() {
  const std::lock_guard lock(threads().mutex);
  threads().signalling = true;
  ++threads().signals;
}

void end_signal(Nanos time) {
  const std::lock_guard lock(threads().mutex);
  threads().signalling = false;
  threads().signal_time = std::max(threads().signal_time, time);
  ++threads().signals;
  threads().signal_ended.notify_all();
}

Nanos now() { return this_thread().clock; }

CpuScope::CpuScope(Owner owner) : outer_(this_thread().owner) {
  if (owner == Owner::solution && current.solution_scopes++ == 0) {
    current.signals_seen = threads().signals;
  }
  change_owner(current, owner);
}

CpuScope::~CpuScope() {
  if (current.owner == Owner::solution) --current.solution_scopes;
  change_owner(this_thread(), outer_);
}

}  // namespace overlab::sim

using namespace overlab::sim;

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  static const auto create =
      next_definition<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)>(__func__);
  const Owner owner = this_thread().owner;
  const CpuScope scope(Owner::harness);
  auto* const start = new Start{routine, argument, now(), owner};
  const int starting = owner == Owner::solution ? 1 : 0;
  threads().starting += starting;
  if (owner == Owner::solution) host_order::fork_threads(start);
  const int error = create(handle, attributes, start_thread, start);
  if (error != 0) {
    threads().starting -= starting;
    delete start;
  }
  return error;
}

int pthread_join(pthread_t handle, void** result) {
  static const auto join = next_definition<int(pthread_t, void**)>(__func__);
  const Owner owner = this_thread().owner;
  const CpuScope scope(Owner::harness);
  current.doing = Doing::nothing;  // the thread that it waits for speaks for both
  const int error = join(handle, result);
  if (owner == Owner::solution && error == 0) host_order::join_threads(place_of(handle));
  const std::lock_guard lock(threads().mutex);
  if (const auto ended = threads().ended.extract(handle)) {
    current.clock = std::max(current.clock, ended.mapped());
  }
  return error;
}
