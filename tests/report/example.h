#pragma once

#include "judge/score/result.h"
#include "report/subject.h"
#include "support/samples/pipeline.h"

namespace overlab::report {

/// A sample trace with an analysis and a result written out here, so that the renderers' tests
/// do not change with the analysis's wording.
struct Example {
  explicit Example(const samples::PipelineShape& shape);

  /// What one phase of a sweep does, and how long it takes.
  struct Trial {
    std::size_t chunks = 1;
    std::size_t streams = 1;
    std::uint64_t segment_bytes = 0;
    double span_ms = 0;
  };
  /// A whole program with a phase for each trial. Its report opens on the last.
  static Example sweep(const std::vector<Trial>& trials);

  Subject as_trace() const { return {"pipeline", trace, analysis}; }
  Subject as_lab() const { return {result.lab, trace, analysis, &result}; }

  Trace trace;
  Analysis analysis;
  Result result;
};

}  // namespace overlab::report
