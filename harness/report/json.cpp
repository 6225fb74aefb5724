#include "report/json.h"

#include "judge/score/result_json.h"
#include "model/format/schema.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

void write_program(json::Writer& out, const ProgramEnd& program) {
  out.key("program").begin_object().field("command", program.command);
  out.field("exit_code", program.exit_code).field("signal", program.signal).end_object();
}

std::string_view kernel_bytes(const Trace& trace) {
  if (!trace.has_addresses) return "none";
  bool known = !trace.measured() || trace.exact;
  for (const Operation& operation : trace.operations) {
    if (operation.kind != OperationKind::kernel) continue;
    known = operation.is_declared() || operation.provenance == Provenance::measured;
    if (!known) break;
  }
  return known ? "measured" : "guessed";
}

void write_phases(json::Writer& out, const Analysis& analysis) {
  out.key("phases").begin_array();
  for (const ProgramPhase& phase : analysis.phases) {
    const Metrics& metrics = phase.metrics;
    out.begin_object().field("name", phase.name).field("role", to_string(phase.role));
    out.field("span_ms", rounded_figure(metrics.span_ms))
        .field("overlap", rounded_figure(metrics.overlap));
    out.field("kernels", metrics.kernels).field("copies", metrics.copies);
    out.field("streams", phase.streams);
    out.field("shown", &phase == &analysis.phases[analysis.shown_phase]).end_object();
  }
  out.end_array();
}

void write_members(json::Writer& out, const Subject& subject) {
  if (subject.result != nullptr) {
    write_result_members(out, *subject.result);
    if (!subject.analysis.phases.empty()) write_phases(out, subject.analysis);
    return;
  }
  const Trace& trace = subject.trace;
  out.field("format", result_format).field("title", subject.title);
  out.field("origin", schema::name_of(trace.origin)).key("devices").begin_array();
  for (const Device& device : trace.devices) out.value(device.name);
  out.end_array();
  if (trace.program && trace.program->ran()) write_program(out, *trace.program);
  if (!subject.analysis.unjudged.empty()) out.field("reason", subject.analysis.unjudged);
  write_findings(out.key("findings"), subject.analysis.findings);
  write_metrics(out.key("metrics"), subject.analysis.metrics);
  write_phases(out, subject.analysis);
  out.field("kernel_bytes", kernel_bytes(trace));
  out.field("races_judged", trace.has_addresses);
  out.field("races_unchecked", subject.analysis.races_unchecked).field("limits", limits_of(trace));
  if (!trace.output.empty()) out.field("output", trace.output);
}

}  // namespace

std::string render_json(const Subject& subject, const Subject* before) {
  json::Writer out(json::Writer::Style::indented);
  write_members(out.begin_object(), subject);
  if (before != nullptr) {
    write_members(out.key("before").begin_object(), *before);
    out.end_object();
  }
  return out.end_object().str() + "\n";
}

}  // namespace overlab::report
