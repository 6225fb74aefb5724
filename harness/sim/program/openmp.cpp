// OpenMP's threads live on from one parallel region to the next, so they are not started and joined
// as others are. These entry points of GCC's library bring their clocks together.
#include <algorithm>
#include <array>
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
  /// Barriers take turns with these, since a member may reach the next before all have left one.
  std::array<char, 2> barrier_places{};

  /// Gives the latest time that a member has reached, and takes it.
  void meet() {
    HostThread& thread = this_thread();
    const std::lock_guard lock(mutex);
    thread.clock = latest = std::max(latest, thread.clock);
  }
};

struct Member {
  Team* team = nullptr;
  std::size_t barriers_passed = 0;
};

thread_local Member member;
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
  const Member outer = std::exchange(member, {&team});
  this_thread().clock = std::max(now(), start);
  host_order::take_word(&start);
  {
    const CpuScope scope(CpuScope::Owner::solution);
    team.body(team.data);
  }
  team.meet();
  host_order::leave_word(&team);
  member = outer;
  stand_aside();
}

void pass_barrier(void (*barrier)()) {
  Team* const team = member.team;
  if (team == nullptr) return barrier();
  const CpuScope scope(CpuScope::Owner::harness);
  const void* const place = &team->barrier_places.at(member.barriers_passed++ % 2);
  team->meet();
  host_order::leave_word(place);
  stand_aside();
  barrier();
  host_order::take_word(place);
  team->meet();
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
  pass_barrier(barrier);
}

void GOMP_loop_end() {
  static const auto barrier = next_definition<decltype(GOMP_loop_end)>(__func__);
  pass_barrier(barrier);
}

void GOMP_sections_end() {
  static const auto barrier = next_definition<decltype(GOMP_sections_end)>(__func__);
  pass_barrier(barrier);
}

void omp_set_lock(void* lock) {
  static const auto enter = next_definition<decltype(omp_set_lock)>(__func__);
  enter(lock);
  note_locked(lock);
}

void omp_unset_lock(void* lock) {
  static const auto leave = next_definition<decltype(omp_unset_lock)>(__func__);
  note_unlocking(lock);
  leave(lock);
}
}
