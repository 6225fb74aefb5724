// OpenMP's threads live on from one parallel region to the next, so they are not started and joined
// as others are. These entry points of GCC's library bring their clocks together.
#include <algorithm>
#include <mutex>
#include <utility>

#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

struct Team {
  void (*body)(void*);
  void* data;
  std::mutex mutex;
  Nanos latest = 0;

  /// Gives the latest time that a member has reached, and takes it.
  void meet() {
    HostThread& thread = this_thread();
    const std::lock_guard lock(mutex);
    thread.clock = latest = std::max(latest, thread.clock);
  }
};

thread_local Team* current_team = nullptr;
/// Their addresses stand for the locks of ordered sections, and of critical ones without a name.
const char ordered_section = 0;
const char unnamed_section = 0;

/// The thread waits for others, which speak for it meanwhile.
void stand_aside() { this_thread().doing = HostThread::Doing::nothing; }

struct Region {
  Team team;
  Nanos start = 0;
};

void run_member(void* pointer) {
  auto& [team, start] = *static_cast<Region*>(pointer);
  Team* const outer = std::exchange(current_team, &team);
  this_thread().clock = std::max(now(), start);
  host_order::take_word(&start);
  {
    const CpuScope scope(CpuScope::Owner::solution);
    team.body(team.data);
  }
  team.meet();
  host_order::leave_word(&team);
  current_team = outer;
  stand_aside();
}

}  // namespace
}  // namespace overlab::sim

using namespace overlab::sim;

extern "C" {

void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  static const auto parallel = next_definition<decltype(GOMP_parallel)>(__func__);
  if (thread_in_own_code() == nullptr) return parallel(body, data, threads, flags);
  const CpuScope scope(CpuScope::Owner::harness);
  Region region{{body, data}, now()};
  host_order::fork_threads(&region.start);
  parallel(run_member, &region, threads, flags);
  host_order::join_threads(&region.team);
  region.team.meet();
}

void GOMP_critical_start() {
  static const auto enter = next_definition<decltype(GOMP_critical_start)>(__func__);
  enter();
  note_locked(&unnamed_section);
}

void GOMP_critical_end() {
  static const auto leave = next_definition<decltype(GOMP_critical_end)>(__func__);
  note_unlocking(&unnamed_section);
  leave();
}

void GOMP_critical_name_start(void** name) {
  static const auto enter = next_definition<decltype(GOMP_critical_name_start)>(__func__);
  enter(name);
  note_locked(name);
}

void GOMP_critical_name_end(void** name) {
  static const auto leave = next_definition<decltype(GOMP_critical_name_end)>(__func__);
  note_unlocking(name);
  leave(name);
}

void GOMP_ordered_start() {
  static const auto enter = next_definition<decltype(GOMP_ordered_start)>(__func__);
  enter();
  note_locked(&ordered_section);
}

void GOMP_ordered_end() {
  static const auto leave = next_definition<decltype(GOMP_ordered_end)>(__func__);
  note_unlocking(&ordered_section);
  leave();
}

void GOMP_barrier() {
  static const auto barrier = next_definition<decltype(GOMP_barrier)>(__func__);
  if (current_team == nullptr) return barrier();
  const CpuScope scope(CpuScope::Owner::harness);
  current_team->meet();
  stand_aside();
  barrier();
  current_team->meet();
}
}
