#include "example.h"

#include <algorithm>

namespace overlab::report {
namespace {

Timeline timeline_of(const Trace& trace, bool stages) {
  Timeline timeline{.end_call = static_cast<Id>(trace.calls.size())};
  for (Id id = 0; id < trace.operations.size(); ++id) {
    timeline.operations.push_back(id);
    if (stages && id % 3 == 1) timeline.event_links.push_back({id - 1, id});
  }
  for (Id id = 0; id < trace.calls.size(); ++id) {
    if (trace.calls[id].kind == CallKind::device_sync) timeline.host_waits.push_back(id);
  }
  for (const Operation& ideal : samples::pipeline().operations) {
    timeline.ideal.push_back({.kind = ideal.kind, .start = ideal.start, .end = ideal.end});
  }
  return timeline;
}

}  // namespace

Example::Example(const samples::PipelineShape& shape) : trace(samples::pipeline(shape)) {
  analysis.timeline = timeline_of(trace, shape.stages);
  const Nanos end = std::ranges::max(trace.operations, {}, &Operation::end).end;
  analysis.metrics = {.measured = true,
                      .span_ms = to_ms(end - trace.operations.front().start),
                      .kernels = shape.chunks,
                      .copies = 2 * shape.chunks,
                      .kernel_ms = 0.12 * shape.chunks,
                      .copy_ms = 0.16 * shape.chunks,
                      .ideal_ms = 1.12};
  analysis.chunk_curve = {{1, 2.24}, {2, 1.6}, {4, 1.28}, {8, 1.12}, {16, 1.04}, {256, 3.9}};
  if (shape.mistake == samples::Mistake::sync_each_chunk) {
    const std::vector<Id>& waits = analysis.timeline.host_waits;
    analysis.findings = {
        {.code = Code::early_sync,
         .file = "pipeline.cu",
         .line = 7,
         .count = 8,
         .message = "the host waits here 8 times, so no chunk starts until the last has finished",
         .help = "submit every chunk first, and wait once where the results are read",
         .cost_ms = 1.2,
         .calls = {waits.begin(), waits.end() - 1}}};
  }
  if (shape.mistake == samples::Mistake::missing_edge) {
    analysis.findings = {{.code = Code::race,
                          .file = "pipeline.cu",
                          .line = 6,
                          .message = "this download may run before its kernel",
                          .detail = "right on this run, wrong when line 5 runs 2 ms late",
                          .related = {{"pipeline.cu", 5, "this kernel writes the same bytes"}},
                          .operations = {1, 2, 4, 5}}};
  }
  result = {.lab = "made-up-lab",
            .backend = "gpu",
            .status = Status::failed,
            .score = 40,
            .max_score = 100,
            .criteria = {{"correct", "The output is right", Verdict::met, 40, 40},
                         {"overlap", "Chunks overlap", Verdict::missed, 0, 60, "early-sync"}},
            .questions = {{"serial", "How long in series?", Verdict::missed, 0, 0, "3 x 9", "19"}},
            .manual = {{"writeup", "The write-up", Verdict::deferred, 0, 20}},
            .findings = analysis.findings,
            .metrics = analysis.metrics};
}

Example Example::sweep(const std::vector<Trial>& trials) {
  std::size_t chunks = 0;
  for (const Trial& trial : trials) chunks += trial.chunks;
  Example example({.chunks = chunks});
  example.trace.program.emplace();
  Id call = 0;  // each makes one operation
  for (const Trial& trial : trials) {
    ProgramPhase& phase = example.analysis.phases.emplace_back();
    phase = {.name = "go " + std::to_string(example.analysis.phases.size()),
             .first_call = call,
             .end_call = static_cast<Id>(call + 3 * trial.chunks),
             .metrics = {.span_ms = trial.span_ms},
             .streams = trial.streams};
    for (; call < phase.end_call; ++call)
      example.trace.operations[call].amount = trial.segment_bytes;
  }
  example.analysis.phases.back().end_call = example.trace.calls.size();
  example.analysis.shown_phase = trials.size() - 1;
  example.analysis.chunk_curve.clear();
  return example;
}

}  // namespace overlab::report
