#pragma once

#include <string>

#include "judge/analysis.h"
#include "model/trace/trace.h"

namespace overlab {
struct Result;
}

namespace overlab::report {

/// What a report is about. It refers to its parts and must not outlive them.
struct Subject {
  std::string title;  ///< a lab's name, a program or a file
  const Trace& trace;
  const Analysis& analysis;
  /// A lab's grade. With one, its findings are shown in place of the analysis's.
  const Result* result = nullptr;
};

/// Whether it is a lab's solution, be that a few functions or a whole program.
inline bool is_graded(const Subject& subject) {
  return subject.trace.lab || subject.trace.case_run || subject.result != nullptr;
}

const std::vector<Finding>& findings_of(const Subject& subject);

/// "measured on NVIDIA H200", "predicted by the simulator".
std::string provenance(const Trace& trace);

}  // namespace overlab::report
