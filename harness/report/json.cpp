#include "report/json.h"

#include "judge/score/result_json.h"
#include "model/format/schema.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

void write_program(json::Writer& out, const ProgramEnd& program) {
  out.key("program").begin_object().key("command").begin_array();
  for (const std::string& word : program.command) out.value(word);
  out.end_array().field("exit_code", program.exit_code).field("signal", program.signal);
  out.end_object();
}

void write_members(json::Writer& out, const Subject& subject) {
  if (subject.result != nullptr) {
    const auto result = json::Value::parse(encode_result(*subject.result), "the result");
    for (const auto& [name, value] : result.members()) out.key(name).raw(value.dump());
    return;
  }
  const Trace& trace = subject.trace;
  out.field("format", result_format).field("title", subject.title);
  out.field("origin", schema::name_of(trace.origin)).key("devices").begin_array();
  for (const Device& device : trace.devices) out.value(device.name);
  out.end_array();
  if (trace.program) write_program(out, *trace.program);
  if (!subject.analysis.unjudged.empty()) out.field("reason", subject.analysis.unjudged);
  write_findings(out.key("findings"), subject.analysis.findings);
  write_metrics(out.key("metrics"), subject.analysis.metrics);
  out.field("races_judged", trace.has_addresses).key("limits").begin_array();
  for (const std::string& limit : limits_of(trace)) out.value(limit);
  out.end_array();
  if (!trace.output.empty()) out.field("output", trace.output);
}

}  // namespace

std::string render_json(const Subject& subject, const Subject* before) {
  if (subject.result != nullptr && before == nullptr) return encode_result(*subject.result) + "\n";
  json::Writer out(json::Writer::Style::indented);
  write_members(out.begin_object(), subject);
  if (before != nullptr) {
    write_members(out.key("before").begin_object(), *before);
    out.end_object();
  }
  return out.end_object().str() + "\n";
}

}  // namespace overlab::report
