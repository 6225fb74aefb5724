// The program's sleeps pass in predicted time.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"

using namespace overlab;

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (sim::thread_running_the_program() == nullptr) {
    using Function = int(clockid_t, int, const timespec*, timespec*);
    static const auto really = sim::next_definition<Function>(__func__);
    return really(clock, flags, time, left);
  }
  timespec from{};
  if ((flags & TIMER_ABSTIME) != 0) clock_gettime(clock, &from);
  const Nanos length = std::max<Nanos>(sim::to_nanos(*time) - sim::to_nanos(from), 0);
  // How long it is until a given time depends on the machine.
  if ((flags & TIMER_ABSTIME) == 0) sim::host_order::note_sleep(length);
  sim::sleep(length);
  return 0;
}

int nanosleep(const timespec* length, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

int usleep(useconds_t microseconds) {
  const timespec length{microseconds / 1'000'000, microseconds % 1'000'000 * microsecond};
  return nanosleep(&length, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec length{seconds, 0};
  return nanosleep(&length, &length) == 0 ? 0 : length.tv_sec;
}
