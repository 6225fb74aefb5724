#include "fuzz/targets/targets.h"

#include "app/staff/intake/naming.h"
#include "app/staff/sheet/gradebook.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "capture/import/import.h"
#include "fuzz/targets/device_code.h"
#include "fuzz/targets/seeds.h"
#include "judge/score/score.h"
#include "model/format/file.h"
#include "report/html.h"
#include "report/json.h"
#include "report/perfetto.h"
#include "report/terminal.h"

namespace overlab::fuzz {
namespace {

fs::path as_file(std::string_view bytes) {
  static const TempDir folder;
  write_file(folder.path() / "input", bytes);
  return folder.path() / "input";
}

void report_on(const Trace& trace, const Lab& lab, const std::vector<std::string>& facts) {
  const Analysis analysis = analyze(trace, lab.rubric.thresholds, facts);
  const std::optional<Result> result =
      trace.lab ? std::optional(score(lab, trace, analysis)) : std::nullopt;
  const report::Subject subject{"fuzz", trace, analysis, result ? &*result : nullptr};
  report::render_terminal(subject, {});
  report::render_comparison(subject, subject, {.color = true, .unicode = true, .width = 50});
  report::render_html(subject);
  json::Value::parse(report::render_json(subject), "the report");
  json::Value::parse(report::render_perfetto(subject), "the export");
}

/// Whatever a reader lets through must be safe to analyse, score, draw and save.
void use(const Trace& trace) try {
  static const Lab lab{
      .rubric = parse_rubric(yaml::Node::parse(rubric_seeds().front(), "a stock rubric"))};
  std::vector<std::string> facts = lab.rubric.facts();
  for (const FactInfo& fact : fact_list()) {
    facts.push_back(std::string(fact.name) + (fact.argument.empty() ? "" : ":transform"));
  }
  Trace saved;
  decode_trace(encode_trace(trace), "the saved trace", saved);
  report_on(trace, lab, facts);
} catch (const InputError& error) {
  throw MachineError(std::string("accepted, and then refused: ") + error.what());
}

void read_trace(std::string_view bytes) { use(import_trace(as_file(bytes))); }

void read_fragment(std::string_view bytes) {
  Trace trace = trace_before_fragment();
  try {
    decode_trace(bytes, "the runner's reply", trace);
  } catch (const InputError&) {
    if (encode_trace(trace) == encode_trace(trace_before_fragment())) throw;
    throw MachineError("a fragment was refused, and still changed the trace");
  }
  use(trace);
}

void read_rubric(std::string_view bytes) {
  const Lab lab{.rubric = parse_rubric(yaml::Node::parse(bytes, "rubric.yaml"))};
  blank_answers(lab.rubric);
  report_on(trace_before_fragment(), lab, lab.rubric.facts());
}

void read_roster(std::string_view bytes) {
  const sheet::Roster roster = sheet::read_roster(as_file(bytes));
  sheet::Gradebook::Shares shares;
  for (const sheet::Student& student : roster.students) {
    roster.with_name(student.name);
    shares[student.id] = 0.5;
  }
  sheet::WrittenGrades written;
  sheet::Gradebook(roster, {.titles = {"Week 1"}}).filled(shares, written);
}

/// One name a line; a folder's ends in a slash.
void read_names(std::string_view bytes) {
  std::vector<intake::TopName> names;
  for (std::string& name : split(bytes, '\n')) {
    const bool folder = name.ends_with('/');
    if (folder) name.pop_back();
    if (!name.empty()) names.push_back({name, folder});
  }
  if (intake::read_labels(names, {"101"}).size() != names.size()) {
    throw MachineError("a submission was lost");
  }
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all = {
      {"trace", read_trace, trace_seeds},
      {"lab_trace", read_trace, lab_trace_seeds},
      {"pytorch", read_trace, pytorch_seeds},
      {"nsight", read_trace, nsight_seeds},
      {"fragment", read_fragment, fragment_seeds},
      {"rubric", read_rubric, rubric_seeds},
      {"roster", read_roster, roster_seeds},
      {"names", read_names, name_seeds},
      {"ptx", read_ptx, ptx_seeds},
      {"fatbin", read_fatbin, fatbin_seeds},
  };
  return all;
}

}  // namespace overlab::fuzz
