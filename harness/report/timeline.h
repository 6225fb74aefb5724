#pragma once

#include "report/subject.h"

// What every drawing of a timeline shares.
namespace overlab::report {

/// The kinds of bar, in the order of their rows. web/model.js lists them too.
enum class Bar : std::uint8_t {
  upload,
  kernel,
  download,
  other_copy,
  host_work,
  migration,
  call,
  wait,
  phase,
  range,  ///< of NVTX, or a step or an annotation of PyTorch's
};

Bar bar_of(OperationKind kind);
std::string_view to_string(Bar bar);

/// A kernel's or host function's own name, else what the operation does: "upload", "memset".
std::string_view label_of(const Operation& operation, const Trace& trace);

/// "pages to the device", "prefetch to the host".
std::string_view label_of(const Migration& migration);

/// "stream 7", "null stream", for each stream that the timeline uses. A profiler's own numbers are
/// kept; other streams count from 0 in the order of their creation, as chunks do.
std::map<Id, std::string> stream_labels(const Subject& subject);

struct Interval {
  Nanos start = 0;
  Nanos end = 0;
};

/// Whether the call is in the phase that the report opens on. Without phases, every call is.
bool is_in_shown_phase(const Subject& subject, Id call);

/// From the first start to the last end of the timeline's operations in that phase.
Interval device_interval(const Subject& subject);

/// The same without a program's start-up: a little work, then a pause, that together take most of
/// the time and would squeeze the rest into a corner.
Interval main_interval(const Subject& subject);

/// By phase: from the call of its first operation to the end of its last.
std::vector<Interval> phase_intervals(const Subject& subject);

/// Puts each interval in the first row where it meets no other. Give them in order of start.
class RowPacker {
 public:
  std::size_t place(Interval interval);

 private:
  std::vector<Nanos> ends_;
};

}  // namespace overlab::report
