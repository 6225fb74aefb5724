#pragma once

#include <csignal>
#include <cstdint>

#include "lab_api/definition.h"
#include "model/device.h"
#include "model/trace/lab_run.h"
#include "sim/runtime/clocks.h"

// How `check` drives a runner. The parent sends one Startup and then Requests, and the runner
// answers each with a Header and a trace fragment. The fragment's LabRun holds only the phase that
// just ended, or the Failure that ended the runner.
namespace overlab::runner {

inline constexpr int socket_descriptor = 3;
inline constexpr int outputs_descriptor = 4;  ///< a round's output buffers, one after another
inline constexpr const char* solution_path = "/proc/self/fd/5";  ///< the descriptor after those
inline constexpr int engine_time_descriptor = 6;                 ///< a sim::EngineTime

/// Asks the runner where it is, and to end.
inline constexpr int time_is_up = SIGXCPU;

/// In place of a driver's path: print the visible GPUs as JSON.
inline constexpr const char* list_gpus_argument = "--list-gpus";

struct Startup {
  int devices = 1;
  model::DeviceModel simulated;
  Nanos time_limit = 0;
  /// It runs a probe: short, and with priorities recorded as they were asked for.
  bool probing = false;
};

enum class Action : std::uint8_t {
  load,
  setup,
  prepare,  ///< makes a round's inputs; apart from `run`, so that it needs no GPU lock
  run,
  teardown,
};

struct Request {
  Action action = Action::load;
  PhaseKind phase = PhaseKind::setup;
  Id job = 0;
  std::uint64_t seed = 0;
  std::uint64_t round = 0;
  Nanos delay = 0;
  /// In a witness round: which submission from which site is delayed, counting from 0.
  Id site = none;
  Id occurrence = 0;
  /// In a probe: the launch that is refused, or whose kernel faults, counting from 0.
  Id refused_launch = none;
  Id faulting_launch = none;
  sim::HostClocks clocks = sim::HostClocks::real;
};

enum class Reply : std::uint64_t {
  done,
  failure,        ///< a whole trace with nothing but the Failure: sent first, since it cannot block
  last_fragment,  ///< follows a failure, unless the runner's state is too damaged
};

struct Header {
  Reply reply = Reply::done;
  std::uint64_t size = 0;
};

inline std::uint64_t output_bytes(const lab::JobInfo& job) {
  std::uint64_t total = 0;
  for (const lab::BufferInfo& buffer : job.buffers)
    total += buffer.output ? buffer.padded_bytes() : 0;
  return total;
}

/// The calls that a witness round counts and can delay.
inline bool is_submission(const Call& call) {
  return call.kind == CallKind::submit || call.kind == CallKind::blocking_copy ||
         call.kind == CallKind::graph_launch;
}

}  // namespace overlab::runner
