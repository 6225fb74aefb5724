// Stands in front of the C library's clocks, and of the waits that take a deadline from them. The
// program's clocks differ from the machine's, so each deadline is turned into the machine's time.
#include "sim/runtime/clocks.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <ctime>
#include <utility>

#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

constexpr Nanos one_second = 1000 * millisecond;
constexpr Nanos hurry = 1000;
constexpr Nanos shortest_patient_wait = 200 * millisecond;

std::atomic<HostClocks> clocks_in_use = HostClocks::real;
std::atomic<Nanos> monotonic_at_start = 0;
std::atomic<Nanos> date_at_start = 0;
std::atomic<Nanos> virtual_at_start = 0;

timespec to_timespec(Nanos time) { return {time / one_second, time % one_second}; }

/// It has no guarded static, since a guard may itself wait through `syscall`.
template <auto function>
auto& library_version(const char* name) {
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = reinterpret_cast<void*>(next_definition<void()>(name));
  return *reinterpret_cast<decltype(function)>(found.load());
}

/// The calling thread if the clocks that it reads are not the machine's, else null.
HostThread* thread_with_own_clocks() {
  return clocks_in_use == HostClocks::real ? nullptr : thread_running_the_program();
}

/// How long the program has run by its own clocks.
Nanos program_time(HostThread& thread) {
  if (clocks_in_use == HostClocks::predicted) {
    // However short the stretch, it counts once the program has seen it: its clocks never go back.
    const Nanos used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    thread.clock += used - std::exchange(thread.cpu_mark, used);
    return thread.clock - virtual_at_start;
  }
  const Nanos real = read_clock(CLOCK_MONOTONIC) - monotonic_at_start;
  return clocks_in_use == HostClocks::hurried ? thread.clock - virtual_at_start + hurry * real
                                              : real;
}

/// A host thread spins while it waits for the device, so its CPU time passes as other time does.
Nanos program_clock(HostThread& thread, clockid_t clock) {
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID) {
    return program_time(thread);
  }
  const bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return (is_date ? date_at_start : monotonic_at_start) + program_time(thread);
}

timespec machine_deadline(clockid_t clock, const timespec& deadline) {
  HostThread* const thread = thread_with_own_clocks();
  if (thread == nullptr) return deadline;
  Nanos left = std::max<Nanos>(to_nanos(deadline) - program_clock(*thread, clock), 0);
  if (clocks_in_use == HostClocks::hurried) left /= hurry;
  if (clocks_in_use == HostClocks::patient && left > 0)
    left = std::max(left, shortest_patient_wait);
  return to_timespec(read_clock(clock) + left);
}

/// A condition variable does not tell its clock. A date is decades, and an uptime is not.
clockid_t clock_of(const timespec& deadline) {
  return deadline.tv_sec > 1'000'000'000 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

}  // namespace

void set_host_clocks(HostClocks clocks) {
  if (clocks == clocks_in_use) return;
  monotonic_at_start = read_clock(CLOCK_MONOTONIC);
  date_at_start = read_clock(CLOCK_REALTIME);
  virtual_at_start = now();
  clocks_in_use = clocks;
}

Nanos to_nanos(const timespec& time) {
  constexpr std::int64_t forever = std::int64_t{1} << 32;
  return std::clamp<std::int64_t>(time.tv_sec, -forever, forever) * one_second + time.tv_nsec;
}

Nanos read_clock(clockid_t clock) {
  timespec time{};
  library_version<clock_gettime>("clock_gettime")(clock, &time);
  return to_nanos(time);
}

HostClocks host_clocks() { return clocks_in_use; }

}  // namespace overlab::sim

using namespace overlab::sim;

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const int error = library_version<clock_gettime>(__func__)(clock, time);
  HostThread* const thread = thread_with_own_clocks();
  if (error == 0 && thread != nullptr) *time = to_timespec(program_clock(*thread, clock));
  return error;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec precise{};
  clock_gettime(CLOCK_REALTIME, &precise);
  *time = {precise.tv_sec, precise.tv_nsec / 1000};
  return 0;
}

time_t time(time_t* copy) noexcept {
  timespec precise{};
  clock_gettime(CLOCK_REALTIME, &precise);
  if (copy != nullptr) *copy = precise.tv_sec;
  return precise.tv_sec;
}

clock_t clock() noexcept {
  timespec precise{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &precise);
  return to_nanos(precise) / (one_second / CLOCKS_PER_SEC);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
  const timespec until = machine_deadline(clock, *deadline);
  return library_version<pthread_cond_clockwait>(__func__)(condition, mutex, clock, &until);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* deadline) {
  return pthread_cond_clockwait(condition, mutex, clock_of(*deadline), deadline);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  const timespec until = machine_deadline(clock, *deadline);
  return library_version<sem_clockwait>(__func__)(semaphore, clock, &until);
}

int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

/// The C++ library's futures and semaphores wait on a futex.
long syscall(long number, ...) noexcept {
  std::va_list list;
  va_start(list, number);
  long words[6];
  for (long& word : words) word = va_arg(list, long);
  va_end(list);

  timespec until{};
  const int operation = static_cast<int>(words[1]);
  if (number == SYS_futex && (operation & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET && words[3] != 0) {
    const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    until = machine_deadline(clock, *reinterpret_cast<const timespec*>(words[3]));
    words[3] = reinterpret_cast<long>(&until);
  }
  return library_version<syscall>(__func__)(number, words[0], words[1], words[2], words[3],
                                            words[4], words[5]);
}
