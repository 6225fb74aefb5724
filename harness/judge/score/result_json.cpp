#include "judge/score/result_json.h"

#include <fmt/core.h>

#include <cmath>

namespace overlab {
namespace {

/// To the nanosecond, for times; further digits are noise that only makes reports hard to read.
double rounded(double value) { return std::round(value * 1e6) / 1e6; }

void write_optional(json::Writer& out, std::string_view name, const std::optional<double>& value) {
  value ? out.field(name, rounded(*value)) : out.key(name).null();
}

void write_ids(json::Writer& out, std::string_view name, const std::vector<Id>& ids) {
  std::string list;
  for (const Id id : ids) list += fmt::format("{}{}", list.empty() ? "" : ",", id);
  out.key(name).raw("[" + list + "]");
}

void write_marks(json::Writer& out, std::string_view name, const std::vector<Mark>& marks) {
  out.key(name).begin_array();
  for (const Mark& mark : marks) {
    const bool scored = mark.outcome != Verdict::deferred && mark.outcome != Verdict::unjudged;
    out.begin_object().field("id", mark.id);
    write_optional(out, "score", scored ? std::optional(mark.score) : std::nullopt);
    out.field("max_score", mark.max_score).field("status", to_string(mark.outcome));
    out.field("title", mark.title);
    if (!mark.note.empty()) out.field("note", mark.note);
    if (!mark.answer.empty()) out.field("answer", mark.answer);
    out.end_object();
  }
  out.end_array();
}

std::string text_of(const json::Value& value) { return value.is_null() ? "" : value.string(); }

std::optional<double> number_of(const json::Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.number());
}

template <typename Enum>
Enum read_enum(const json::Value& value, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (to_string(static_cast<Enum>(i)) == value.string()) return static_cast<Enum>(i);
  }
  throw InputError(fmt::format("a result holds the unknown word '{}'", value.string()));
}

std::vector<Mark> read_marks(const json::Value& list) {
  std::vector<Mark> marks;
  for (const json::Value& item : list.items()) {
    Mark& mark = marks.emplace_back();
    mark.id = item["id"].string();
    mark.title = text_of(item["title"]);
    mark.outcome = read_enum(item["status"], Verdict::unjudged);
    mark.score = number_of(item["score"]).value_or(0);
    mark.max_score = item["max_score"].number();
    mark.note = text_of(item["note"]);
    mark.answer = text_of(item["answer"]);
  }
  return marks;
}

Finding read_finding(const json::Value& item) {
  Finding finding;
  finding.code = read_enum(item["code"], Code::leak);
  finding.severity = read_enum(item["severity"], Severity::note);
  finding.file = text_of(item["file"]);
  finding.line = static_cast<int>(item["line"].integer());
  finding.count = item["count"].natural();
  finding.message = text_of(item["message"]);
  finding.help = text_of(item["help"]);
  finding.detail = text_of(item["detail"]);
  finding.cost_ms = number_of(item["cost_ms"]);
  for (const json::Value& other : item["related"].items()) {
    Related& related = finding.related.emplace_back();
    related.file = text_of(other["file"]);
    related.line = static_cast<int>(other["line"].integer());
    related.message = text_of(other["message"]);
  }
  for (const json::Value& id : item["calls"].items()) finding.calls.push_back(id.natural());
  for (const json::Value& id : item["operations"].items())
    finding.operations.push_back(id.natural());
  return finding;
}

Metrics read_metrics(const json::Value& value) {
  std::map<std::string, double> reports;
  for (const auto& [name, number] : value["reports"].members()) reports[name] = number.number();
  return {.measured = value["measured"].boolean(),
          .span_ms = number_of(value["span_ms"]).value_or(0),
          .overlap = number_of(value["overlap"]).value_or(0),
          .kernels = value["kernels"].natural(),
          .copies = value["copies"].natural(),
          .pageable_copies = value["pageable_copies"].natural(),
          .kernel_ms = number_of(value["kernel_ms"]).value_or(0),
          .copy_ms = number_of(value["copy_ms"]).value_or(0),
          .overlapped_ms = number_of(value["overlapped_ms"]).value_or(0),
          .reports = std::move(reports),
          .ideal_ms = number_of(value["ideal_ms"]),
          .model_overlap = number_of(value["model_overlap"]),
          .run_ms = number_of(value["run_ms"]),
          .submit_ms = number_of(value["submit_ms"]),
          .first_output_ms = number_of(value["first_output_ms"])};
}

}  // namespace

void write_findings(json::Writer& out, const std::vector<Finding>& findings) {
  out.begin_array();
  for (const Finding& finding : findings) {
    out.begin_object()
        .field("code", to_string(finding.code))
        .field("severity", to_string(finding.severity));
    out.field("file", finding.file).field("line", finding.line).field("count", finding.count);
    out.field("message", finding.message).field("help", finding.help);
    if (!finding.detail.empty()) out.field("detail", finding.detail);
    write_optional(out, "cost_ms", finding.cost_ms);
    out.key("related").begin_array();
    for (const Related& related : finding.related) {
      out.begin_object().field("file", related.file).field("line", related.line);
      out.field("message", related.message).end_object();
    }
    out.end_array();
    write_ids(out, "calls", finding.calls);
    write_ids(out, "operations", finding.operations);
    out.end_object();
  }
  out.end_array();
}

void write_metrics(json::Writer& out, const Metrics& metrics) {
  out.begin_object().field("measured", metrics.measured);
  out.field("span_ms", rounded(metrics.span_ms)).field("overlap", rounded(metrics.overlap));
  out.field("kernels", metrics.kernels).field("copies", metrics.copies);
  out.field("pageable_copies", metrics.pageable_copies);
  out.field("kernel_ms", rounded(metrics.kernel_ms)).field("copy_ms", rounded(metrics.copy_ms));
  out.field("overlapped_ms", rounded(metrics.overlapped_ms));
  if (!metrics.reports.empty()) {
    out.key("reports").begin_object();
    for (const auto& [name, number] : metrics.reports) out.field(name, rounded(number));
    out.end_object();
  }
  write_optional(out, "ideal_ms", metrics.ideal_ms);
  write_optional(out, "model_overlap", metrics.model_overlap);
  write_optional(out, "run_ms", metrics.run_ms);
  write_optional(out, "submit_ms", metrics.submit_ms);
  write_optional(out, "first_output_ms", metrics.first_output_ms);
  out.end_object();
}

std::string encode_result(const Result& result, json::Writer::Style style) {
  const bool judged = result.status != Status::unjudged;
  json::Writer out(style);
  out.begin_object().field("format", result_format).field("lab", result.lab);
  out.field("backend", result.backend).field("status", to_string(result.status));
  write_optional(out, "score", judged ? std::optional(result.score) : std::nullopt);
  out.field("max_score", result.max_score);
  if (!judged) out.field("reason", result.reason);
  if (result.needs_rerun) out.field("needs_rerun", true);
  write_marks(out, "criteria", result.criteria);
  write_marks(out, "questions", result.questions);
  write_marks(out, "manual", result.manual);
  write_findings(out.key("findings"), result.findings);
  write_metrics(out.key("metrics"), result.metrics);
  out.field("solution", result.solution).field("device", result.device).field("seed", result.seed);
  out.field("version", result.version).field("lab_version", result.lab_version);
  out.field("scoring_version", result.scoring_version);
  return out.end_object().str();
}

Result decode_result(const json::Value& value) {
  if (value["format"].integer() != result_format) {
    throw InputError(fmt::format("a result has format {}, and this overlab reads format {}",
                                 value["format"].integer(), result_format));
  }
  Result result;
  result.lab = value["lab"].string();
  result.backend = value["backend"].string();
  result.status = read_enum(value["status"], Status::unjudged);
  result.score = result.status == Status::unjudged ? 0 : value["score"].number();
  result.max_score = value["max_score"].number();
  result.reason = text_of(value["reason"]);
  result.needs_rerun = !value["needs_rerun"].is_null();
  result.criteria = read_marks(value["criteria"]);
  result.questions = read_marks(value["questions"]);
  result.manual = read_marks(value["manual"]);
  for (const json::Value& item : value["findings"].items())
    result.findings.push_back(read_finding(item));
  result.metrics = read_metrics(value["metrics"]);
  result.solution = text_of(value["solution"]);
  result.device = text_of(value["device"]);
  result.seed = value["seed"].natural();
  result.version = text_of(value["version"]);
  result.lab_version = text_of(value["lab_version"]);
  result.scoring_version = text_of(value["scoring_version"]);
  return result;
}

}  // namespace overlab
