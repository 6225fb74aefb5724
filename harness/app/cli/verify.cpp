#include <fmt/core.h>

#include <cstdio>
#include <deque>
#include <utility>

#include "app/cli/check_settings.h"
#include "app/cli/course_options.h"
#include "app/staff/verify/run.h"
#include "base/json.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "judge/score/result_json.h"
#include "report/style.h"

namespace overlab::cli::verify_command {
namespace {

struct Settings {
  std::vector<std::string> labs;
  std::string course;
  std::string only;
  std::string save;
  int jobs = 0;
  bool json = false;
  CheckSettings check;
};

std::vector<verify::Case> chosen_cases(const Settings& settings, std::deque<Lab>& labs) {
  const Course course(course_at_hand(settings.course));
  for (const std::string& word : settings.labs) labs.push_back(course.lab(word));
  if (labs.empty()) {
    for (const LabName& name : course.labs()) labs.push_back(course.lab(name.folder));
  }
  std::vector<verify::Case> cases;
  for (const Lab& lab : labs) {
    for (verify::Case& test : verify::cases_of(lab)) {
      if (contains(test.name, settings.only)) cases.push_back(std::move(test));
    }
  }
  if (cases.empty()) throw InputError("no solution's name has '{}'", settings.only);
  return cases;
}

void print_row(const verify::Verified& verified, const report::Style& style) {
  const Result& result = verified.result;
  std::vector<std::string> errors;
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::error) continue;
    errors.push_back(fmt::format("{}:{}", to_string(finding.code), finding.line));
  }
  const bool ok = verified.problems.empty();
  const std::string score =
      result.status == Status::unjudged ? "-" : fmt::format("{:g}", result.score);
  const std::string rest =
      fmt::format("{:<34} {:>3}  {}", verified.test->name, score, join(errors, " "));
  fmt::print(
      "  {} {}\n",
      report::paint(ok ? "ok  " : "FAIL", ok ? report::Tone::good : report::Tone::error, style),
      report::printable(trim(rest), style));
  for (const std::string& problem : verified.problems) {
    fmt::print("         {}\n", report::wrap(problem, 9, 11, style));
  }
  std::fflush(stdout);
}

void write_entry(json::Writer& out, const verify::Verified& verified) {
  out.begin_object().field("lab", verified.test->lab->name).field("name", verified.test->name);
  out.field("ok", verified.problems.empty()).field("problems", verified.problems);
  out.key("result").raw(encode_result(verified.result, json::Writer::Style::compact));
  out.end_object();
}

Exit run(const Settings& settings) {
  std::deque<Lab> labs;
  const std::vector<verify::Case> cases = chosen_cases(settings, labs);
  const report::Style style = report::detect_style(1);
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("format", result_format).key("solutions").begin_array();
  std::size_t failed = 0;
  std::size_t unjudged = 0;
  const Lab* current = nullptr;

  const verify::Options options{settings.check.options(), settings.jobs, settings.save};
  verify::run_cases(cases, options, [&](const verify::Verified& verified) {
    const Result& result = verified.result;
    failed += verified.problems.empty() ? 0 : 1;
    unjudged += result.status == Status::unjudged ? 1 : 0;
    if (settings.json) return write_entry(out, verified);
    if (std::exchange(current, verified.test->lab) != verified.test->lab) {
      const bool named = result.backend == "gpu" && !result.device.empty();
      fmt::print("{} ({})\n", report::paint(current->name, report::Tone::bold, style),
                 named ? result.device : result.backend);
    }
    print_row(verified, style);
  });

  if (settings.json) {
    fmt::print("{}\n", out.end_array().field("ok", failed == 0).end_object().str());
  } else {
    fmt::print("\n{} of {} in {} got what they must\n", cases.size() - failed,
               count_of(cases.size(), "solution"), count_of(labs.size(), "lab"));
  }
  if (failed == 0) return Exit::ok;
  return failed == unjudged ? Exit::unjudged : Exit::short_of_full_marks;
}

void bind(Arguments& arguments, Settings& settings) {
  arguments.option("labs LAB", settings.labs, "Names or numbers; by default, every lab");
  bind_course(arguments, settings.course);
  arguments.option("--only TEXT", settings.only, "Only solutions whose name has this text");
  arguments.option("--jobs N", settings.jobs, "How many to check at once").positive();
  arguments.option("--save DIR", settings.save, "Keep each solution's trace and verdict here");
  arguments.flag("--json", settings.json, "Print one JSON document");
  settings.check.bind(arguments);
}

const Command command("verify", Audience::staff,
                      "Prove that right answers pass, and starters and wrong ones fail", bind, run);

}  // namespace
}  // namespace overlab::cli::verify_command
