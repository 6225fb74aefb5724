#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/trace/operation.h"
#include "model/trace/site.h"

namespace overlab {

/// One step of a lab's ideal pipeline.
struct PlanStep {
  OperationKind kind = OperationKind::kernel;
  std::string name;          ///< of a kernel or host function
  std::uint64_t amount = 0;  ///< as Operation::amount
  Nanos nominal = 0;         ///< as Operation::nominal; copies follow from `amount`
  bool narrow = false;
  Id device = 0;
  std::vector<Id> after;  ///< earlier steps
};

/// One job size.
struct LabJob {
  std::string label;  ///< "n = 255, chunks = 2"
  int chunks = 1;
  bool full = false;      ///< the size on which speed is judged
  bool may_fail = false;  ///< the lab makes a launch fail on purpose; it has no plan
  std::vector<PlanStep> plan;
};

/// One of a job's host buffers.
struct LabBuffer {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool output = false;
  Memory memory = Memory::unknown;
};

/// The first element of a round's output that was not the expected one.
struct WrongValue {
  enum class Looks : std::uint8_t { other, never_written, poisoned, stale, unprocessed };

  std::string buffer;
  std::uint64_t index = 0;
  std::uint64_t count = 0;     ///< wrong elements in that buffer
  std::uint64_t elements = 0;  ///< all elements of that buffer
  int chunk = 0;
  std::string expected;
  std::string actual;
  Looks looks = Looks::other;
};

enum class PhaseKind : std::uint8_t {
  setup,
  plain,    ///< a round of `run` whose times are not judged
  timed,    ///< a round that held the GPU's lock
  delayed,  ///< a round with the device held back
  witness,  ///< a round with one side of a race held back
  control,  ///< the harness's replay of a timed round, without the host's pauses
  teardown,
};

/// One entry into the solution. The device is idle when it begins.
struct Phase {
  PhaseKind kind = PhaseKind::setup;
  Id job = 0;
  Id first_call = 0;
  Id end_call = 0;
  Nanos start = 0;
  Nanos end = 0;          ///< when the solution's function returned
  bool finished = false;  ///< it returned, and a round's output was compared
  std::vector<LabBuffer> buffers;
  std::optional<WrongValue> wrong;
  std::map<std::string, double> reports;  ///< numbers that the solution was asked to give
  Id delayed_site = none;                 ///< in a witness round
  Nanos delay = 0;
};

/// Why a solution was not built, or did not get through its phases.
struct Failure {
  enum class Kind : std::uint8_t {
    compile,      ///< nvcc refused it, a function is missing, or it defines main
    forbidden,    ///< it imports a function that solutions may not use
    crash,        ///< a signal, an exit, or an exception that nothing caught
    timeout,      ///< too long, too much output, or too many calls
    unsupported,  ///< the simulator cannot run it: unjudged
    machine,      ///< a fault of ours or of the machine: unjudged
  };

  Kind kind = Kind::machine;
  std::string message;
  std::string help;
  std::string detail;  ///< nvcc's own text
  Site site;
};

/// What a solution did on a simulated device that was made to misbehave. A healthy device cannot
/// show whether an error would be passed on, or whether a wait would give up.
struct Probe {
  enum class Kind : std::uint8_t {
    failing_calls,   ///< each launch is refused in turn, and then each kernel faults
    priority_range,  ///< the device has other priorities
    slow_device,     ///< every operation takes seconds
  };

  /// A place where the solution did not cope.
  struct Lapse {
    Id site = none;
    std::string kernel;  ///< of priority_range: the one whose priority stayed the same
    std::string detail;  ///< what happened, as a sentence
  };

  Kind kind = Kind::failing_calls;
  bool ran = false;  ///< false when the simulator could not run the solution
  std::vector<Lapse> lapses;
  /// Of slow_device: the wait at which the host left off its own work while a kernel still ran.
  std::optional<Lapse> stops_working;
};

/// What a check adds to a trace, so that it can be scored again with no GPU and no compiler.
struct LabRun {
  std::string lab;
  std::string solution;  ///< the main source file, as its author would name it
  std::uint64_t seed = 0;
  std::vector<LabJob> jobs;
  std::vector<Phase> phases;
  std::vector<Failure> failures;
  /// Where setup, run and teardown are defined, for findings that no call is to blame for.
  std::map<std::string, Frame> entry_points;
  std::vector<Probe> probes;

  /// Null when the check did not try it.
  const Probe* probe(Probe::Kind kind) const {
    for (const Probe& tried : probes) {
      if (tried.kind == kind) return &tried;
    }
    return nullptr;
  }
};

/// The entry of Phase::reports that holds what `run` returned.
inline constexpr const char* returned_report = "returned";
/// The name of the host_work that frees memory which is still registered with CUDA.
inline constexpr const char* free_of_registered = "free";

}  // namespace overlab
