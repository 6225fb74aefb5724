#pragma once

#include "judge/score/result.h"
#include "report/subject.h"
#include "support/samples/pipeline.h"

namespace overlab::report {

/// A sample trace with an analysis and a result written out here, so that the renderers' tests
/// do not change with the analysis's wording.
struct Example {
  explicit Example(const samples::PipelineShape& shape);

  Subject as_trace() const { return {"pipeline", trace, analysis}; }
  Subject as_lab() const { return {result.lab, trace, analysis, &result}; }

  Trace trace;
  Analysis analysis;
  Result result;
};

}  // namespace overlab::report
