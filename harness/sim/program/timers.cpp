// The C library's rarer timers do not go through clock_gettime, which gives predicted time.
#include <sys/resource.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#include <ctime>

#include "sim/runtime/host_thread.h"

using namespace overlab;

namespace {

timespec reading_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time;
}

clock_t ticks_of(clockid_t clock) {
  return sim::to_nanos(reading_of(clock)) / (1000 * millisecond / sysconf(_SC_CLK_TCK));
}

}  // namespace

int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC) return 0;
  *time = reading_of(CLOCK_REALTIME);
  return base;
}

int ftime(timeb* time) {
  const timespec date = reading_of(CLOCK_REALTIME);
  *time = {date.tv_sec, static_cast<unsigned short>(date.tv_nsec / millisecond)};
  return 0;
}

clock_t times(tms* used) noexcept {
  static const auto really = sim::next_definition<clock_t(tms*)>(__func__);
  const clock_t elapsed = really(used);
  if (sim::thread_running_the_program() == nullptr) return elapsed;
  if (used != nullptr) {
    used->tms_utime = ticks_of(CLOCK_PROCESS_CPUTIME_ID);
    used->tms_stime = 0;
  }
  return ticks_of(CLOCK_MONOTONIC);
}

int getrusage(int who, rusage* used) noexcept {
  static const auto really = sim::next_definition<int(int, rusage*)>(__func__);
  const int error = really(who, used);
  if (error != 0 || who == RUSAGE_CHILDREN || sim::thread_running_the_program() == nullptr) {
    return error;
  }
  const timespec time = reading_of(CLOCK_PROCESS_CPUTIME_ID);
  used->ru_utime = {time.tv_sec, time.tv_nsec / microsecond};
  used->ru_stime = {};
  return 0;
}
