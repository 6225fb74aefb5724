#include "judge/score/result_json.h"

#include <cmath>

namespace overlab {
namespace {

void figure(auto& io, const char* name, std::optional<double>& value) {
  if (value) value = rounded_figure(*value);
  io.field(name, value);
}

/// One that is not `known` is null, which reads as 0.
void figure(auto& io, const char* name, double& value, bool known = true) {
  std::optional<double> shown = known ? std::optional(value) : std::nullopt;
  figure(io, name, shown);
  value = shown.value_or(0);
}

}  // namespace

double rounded_figure(double value) { return std::round(value * 1e6) / 1e6; }

void json_fields(auto& io, Mark& mark) {
  const bool scored = mark.outcome != Verdict::deferred && mark.outcome != Verdict::unjudged;
  io.field("id", mark.id);
  figure(io, "score", mark.score, scored);
  io.field("max_score", mark.max_score).field("status", mark.outcome).field("title", mark.title);
  io.field_if(!mark.note.empty(), "note", mark.note);
  io.field_if(!mark.answer.empty(), "answer", mark.answer);
}

void json_fields(auto& io, Related& related) {
  io.field("file", related.file).field("line", related.line).field("message", related.message);
}

void json_fields(auto& io, Finding& finding) {
  io.field("code", finding.code).field("severity", finding.severity);
  io.field("file", finding.file).field("line", finding.line).field("count", finding.count);
  io.field("message", finding.message).field("help", finding.help);
  io.field_if(!finding.detail.empty(), "detail", finding.detail);
  figure(io, "cost_ms", finding.cost_ms);
  io.field("related", finding.related);
  io.field("calls", finding.calls).field("operations", finding.operations);
}

void json_fields(auto& io, Metrics& metrics) {
  io.field("measured", metrics.measured);
  figure(io, "span_ms", metrics.span_ms);
  figure(io, "overlap", metrics.overlap);
  io.field("kernels", metrics.kernels).field("copies", metrics.copies);
  io.field("pageable_copies", metrics.pageable_copies);
  figure(io, "kernel_ms", metrics.kernel_ms);
  figure(io, "copy_ms", metrics.copy_ms);
  figure(io, "overlapped_ms", metrics.overlapped_ms);
  metrics.migration_ms = rounded_figure(metrics.migration_ms);
  io.field_if(metrics.migrated_bytes > 0, "migrated_bytes", metrics.migrated_bytes);
  io.field_if(metrics.migrated_bytes > 0, "migration_ms", metrics.migration_ms);
  for (auto& [name, number] : metrics.reports) number = rounded_figure(number);
  io.field_if(!metrics.reports.empty(), "reports", metrics.reports);
  figure(io, "ideal_ms", metrics.ideal_ms);
  figure(io, "model_overlap", metrics.model_overlap);
  figure(io, "run_ms", metrics.run_ms);
  figure(io, "submit_ms", metrics.submit_ms);
  figure(io, "first_output_ms", metrics.first_output_ms);
}

void json_fields(auto& io, Result& result) {
  int format = result_format;
  io.field("format", format);
  if (format != result_format) {
    throw InputError("a result has format {}, and this overlab reads format {}", format,
                     result_format);
  }
  io.field("lab", result.lab).field("backend", result.backend).field("status", result.status);
  const bool judged = result.status != Status::unjudged;
  figure(io, "score", result.score, judged);
  io.field("max_score", result.max_score).field_if(!judged, "reason", result.reason);
  io.field_if(result.needs_rerun, "needs_rerun", result.needs_rerun);
  io.field("criteria", result.criteria).field("questions", result.questions);
  io.field("manual", result.manual);
  io.field("findings", result.findings).field("metrics", result.metrics);
  io.field("solution", result.solution).field("device", result.device).field("seed", result.seed);
  io.field("version", result.version).field("lab_version", result.lab_version);
  io.field("scoring_version", result.scoring_version);
}

void write_findings(json::Writer& out, const std::vector<Finding>& findings) {
  out.value(findings);
}
void write_metrics(json::Writer& out, const Metrics& metrics) { out.value(metrics); }
void write_result_members(json::Writer& out, Result result) { json_fields(out, result); }

std::string encode_result(const Result& result, json::Writer::Style style) {
  return json::Writer(style).value(result).str();
}

Result decode_result(const json::Value& value) { return value.as<Result>(); }

}  // namespace overlab
