#pragma once

#include <dlfcn.h>
#include <driver_types.h>
#include <sys/types.h>

#include <atomic>
#include <ctime>
#include <functional>
#include <vector>

#include "sim/runtime/simulator.h"

namespace overlab::sim {

/// What the simulator keeps for one of the program's threads.
struct HostThread {
  enum class Doing : std::uint8_t {
    nothing,       ///< the thread is not inside the solution
    own_code,      ///< it may be waiting for the device by means that no call shows
    harness_code,  ///< it has called out of the solution, and will come back unaided
  };

  Id number = none;
  Nanos clock = 0;
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  bool in_host_function = false;
  Nanos polling_since = 0;
  std::vector<Id> awaited;  ///< the nodes that the call it is in waits for

  CpuScope::Owner owner = CpuScope::Owner::harness;
  int solution_scopes = 0;
  Nanos cpu_mark = 0;
  std::uint64_t signals_seen = 0;

  // Other threads read these.
  pid_t system_id = 0;
  clockid_t cpu_clock = 0;
  std::atomic<Doing> doing = Doing::nothing;
  std::atomic<std::uint64_t> scope_changes = 0;
  std::atomic<Nanos> reached = 0;             ///< its clock when its scope last changed
  std::atomic<std::uint64_t> unanswered = 0;  ///< queries in a row that found work running
  std::atomic<std::uint64_t> naps = 0;        ///< sleeps since its last call
};

/// The calling thread, its clock brought up to date.
HostThread& this_thread();
/// The calling thread if it is in the solution's own code, else null. It takes no lock.
HostThread* thread_in_own_code();
/// The same, and in one of the solution's host functions too.
HostThread* thread_running_the_program();

/// While paused, the calling thread's CPU time is not added to its clock. Safe in a signal handler.
void pause_clock(bool paused);

/// None of the threads can end while it is being visited.
void visit_threads(const std::function<void(const HostThread&)>& visit);
bool solution_has_several_threads();
/// Whether any thread is inside the solution, or about to start there.
bool solution_has_a_thread();

/// Whether a thread of the solution's has been created and has not begun to run.
bool solution_is_starting_a_thread();

Nanos to_nanos(const timespec& time);
/// The machine's own reading, whatever the program is told.
Nanos read_clock(clockid_t clock);

/// Moves every thread's clock up to `time`, or to the latest of them if that is later.
void align_clocks(Nanos time);

/// Brackets a host function that runs because the host is stalled. The host may be waiting for a
/// flag that the function sets, so its clock goes to the function's end instead of counting the
/// time that it spent spinning.
void begin_signal();
void end_signal(Nanos time);

/// The calling thread has been waiting for the device from `since` until now. A mutex carries time
/// only from such a holder, whose next holder waits for the device too. If every mutex did, even
/// one that only guards a queue, predictions would depend on which thread happened to take it
/// first.
void note_device_wait(Nanos since);

/// The calling thread has made a call that waits for the device, however briefly. Whoever next
/// takes a mutex that it holds comes after it in the trace.
void note_waiting_call();

/// For locks that are no mutexes: the calling thread has taken this one, or is about to let it go.
void note_locked(const void* mutex);
void note_unlocking(const void* mutex);

/// Moves the calling thread's clock up to what its mutexes carry. It is asked at every call, since
/// a condition variable takes its mutex back unseen.
void follow_held_mutexes();

/// The C library's own version of a function that the simulator stands in front of.
template <typename Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace overlab::sim
