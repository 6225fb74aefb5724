#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace/call.h"
#include "model/trace/case_run.h"
#include "model/trace/kernel_fault.h"
#include "model/trace/lab_run.h"
#include "model/trace/operation.h"
#include "model/trace/program_run.h"
#include "model/trace/site.h"

namespace overlab {

struct Device {
  std::string name;
  std::string uuid;
  int copy_engines = 2;
  bool concurrent_kernels = true;
  int multiprocessors = 0;
};

enum class StreamKind : std::uint8_t {
  unknown,  ///< an imported trace does not say; taken as non-blocking
  legacy,   ///< the null stream: one per process and device
  blocking,
  non_blocking,
  per_thread,  ///< one per thread and device
};

/// A stream from its creation to its destruction. A handle that CUDA reuses is a new Stream.
struct Stream {
  StreamKind kind = StreamKind::unknown;
  Id process = 0;
  Id device = 0;
  int priority = 0;   ///< as CUDA clamps it: lower runs first
  std::string label;  ///< the number that the trace's own tool shows, if it has one
};

enum class Origin : std::uint8_t { gpu, sim, nsight, pytorch };

/// Everything that analysis needs, as plain data. Addresses of different processes never meet:
/// whoever merges processes adds the process's number times 2^52 to them.
struct Trace {
  Origin origin = Origin::gpu;
  bool has_addresses = true;  ///< operations carry their bytes, so races can be judged
  bool has_events = true;     ///< records and waits say which event and stream they are for
  /// Kernels' bytes were measured wherever they can be, and the host's own accesses were watched.
  bool exact = false;
  std::uint64_t dropped_records = 0;
  std::vector<Device> devices;
  std::vector<Stream> streams;
  std::vector<std::string> names;
  std::vector<Site> sites;
  std::vector<Call> calls;
  std::vector<Operation> operations;           ///< those of one call are adjacent
  std::map<std::string, std::string> sources;  ///< the text of the files that sites name
  std::vector<std::string> limits;             ///< what this trace cannot show, as sentences
  std::string output;                          ///< what the program printed; only ever shown
  std::string problem;  ///< why a traced program could not be recorded, wholly or in part
  std::optional<KernelFault> fault;  ///< the first, since it ends the use of the device
  std::vector<Variable> variables;
  std::vector<NamedRange> ranges;
  std::vector<Migration> migrations;
  std::optional<LabRun> lab;
  std::optional<ProgramEnd> program;
  std::optional<CaseRun> case_run;  ///< of a program that was checked against a lab
  std::vector<Trace> other_cases;   ///< its runs with the rubric's other arguments

  bool measured() const { return origin != Origin::sim; }

  /// The lab that this was checked against; empty if there is none.
  std::string lab_name() const {
    if (case_run) return case_run->lab;
    return lab ? lab->lab : "";
  }

  /// Whether the program was stopped before its end.
  bool was_cut_short() const {
    return (program && program->signal != 0) || (lab && !lab->failures.empty());
  }

  std::string_view name(Id id) const { return id == none ? std::string_view() : names[id]; }

  /// Lower runs first. An attribute of the launch or of its stream replaces the stream's own.
  int priority_of(const Operation& operation) const {
    if (operation.priority != stream_priority) return operation.priority;
    return operation.stream == none ? 0 : streams[operation.stream].priority;
  }

  /// The innermost frame with a source line, or null.
  const Frame* frame(Id site) const {
    if (site == none) return nullptr;
    for (const Frame& frame : sites[site].frames) {
      if (frame.line > 0) return &frame;
    }
    return nullptr;
  }
};

}  // namespace overlab
