#include "app/cli/trace_report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/command.h"
#include "base/text.h"
#include "judge/score/result.h"
#include "model/format/input.h"
#include "report/html.h"
#include "report/json.h"
#include "report/perfetto.h"
#include "report/terminal.h"

namespace overlab::cli {
namespace {

std::vector<Code> parse_codes(const std::string& list) {
  std::vector<Code> codes;
  for (const std::string& word : split(list, ',')) {
    const std::string_view name = trim(word);
    if (name.empty()) continue;
    const std::optional<Code> code = parse_code(name);
    if (!code) {
      throw InputError(fmt::format("--fail-on: there is no finding code '{}'; did you mean '{}'?",
                                   name, nearest(name, code_names())));
    }
    codes.push_back(*code);
  }
  return codes;
}

std::string_view why_races_are_unknown(const report::Subject& subject) {
  if (!subject.trace.has_addresses) return "the trace has no addresses";
  if (!subject.analysis.races_unchecked) return "";
  return subject.trace.exact ? "kernels that could not be measured ran unordered"
                             : "kernels ran unordered, and their bytes were only guessed; "
                               "`overlab trace --exact` measures them";
}

Exit exit_for(const report::Subject& subject, const std::vector<Code>& gate) {
  if (gate.empty() && subject.result != nullptr) return exit_of(*subject.result);
  const auto fails = [&](const Finding& finding) {
    // No gate passes a program that was never run.
    if (finding.code == Code::compile_error && !subject.trace.lab) return true;
    if (gate.empty()) return finding.severity == Severity::error;
    return finding.severity != Severity::note && std::ranges::count(gate, finding.code) > 0;
  };
  if (std::ranges::any_of(report::findings_of(subject), fails)) return Exit::short_of_full_marks;
  const std::string_view blind = why_races_are_unknown(subject);
  if (!blind.empty() && std::ranges::count(gate, Code::race) > 0) {
    fmt::print(stderr, "overlab: --fail-on race cannot be judged: {}\n", blind);
    return Exit::unjudged;
  }
  return subject.analysis.unjudged.empty() ? Exit::ok : Exit::unjudged;
}

}  // namespace

void announce_long_rerun() {
  if (::isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "Running the program again to check its races; Ctrl-C skips that.\n");
}

void TraceReport::bind(Arguments& arguments) {
  arguments.flag("--json", json, "Print one JSON document and nothing else");
  arguments.option("--html", html, "Write the report as one page").shown_as("FILE");
  arguments.option("--perfetto", perfetto, "Write the timeline for ui.perfetto.dev")
      .shown_as("FILE");
  arguments.option("--fail-on", fail_on, "Exit with 1 only for errors and warnings of these codes")
      .shown_as("CODE,...");
}

void TraceReport::check() const {
  parse_codes(fail_on);
  check_output("--html", Output::html, html);
  check_output("--perfetto", Output::perfetto, perfetto);
}

Exit TraceReport::deliver(const report::Subject& subject, const report::Subject* before) const {
  const report::Style style = report::detect_style(STDOUT_FILENO);
  std::string text = json                ? report::render_json(subject, before)
                     : before != nullptr ? report::render_comparison(*before, subject, style)
                                         : report::render_terminal(subject, style);
  std::string written;
  if (!html.empty()) {
    write_file(html, report::render_html(subject, {.before = before}));
    written += fmt::format("Wrote {}; open it in a browser.\n", html);
  }
  if (!perfetto.empty()) {
    write_file_by_suffix(perfetto, report::render_perfetto(subject));
    written += fmt::format("Wrote {}; open it in ui.perfetto.dev.\n", perfetto);
  }
  if (!json && !written.empty()) text += "\n" + written;
  fmt::print("{}", text);
  std::fflush(stdout);
  return exit_for(subject, parse_codes(fail_on));
}

}  // namespace overlab::cli
