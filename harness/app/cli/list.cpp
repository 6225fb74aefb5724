#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/course_options.h"
#include "app/student/workspace/progress.h"
#include "base/json.h"
#include "report/style.h"

namespace overlab::cli::list_command {
namespace {

struct Options {
  std::string course;
  bool json = false;
};

using workspace::Standing;

bool is_scored(const Standing& lab) {
  return lab.checked && lab.progress.status != Status::unjudged;
}

std::string_view status_of(const Standing& lab) {
  if (lab.checked) return to_string(lab.progress.status);
  return lab.edited ? "edited" : "not-started";
}

void print_json(const Course& course, const std::vector<Standing>& labs, bool with_progress) {
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().key("labs").begin_array();
  for (const Standing& lab : labs) {
    const Rubric rubric = course.lab(lab.lab.name).rubric;
    out.begin_object().field("name", lab.lab.name).field("number", lab.lab.number);
    out.field("title", rubric.title).field("points", rubric.points);
    if (with_progress) out.field("status", status_of(lab));
    if (is_scored(lab))
      out.field("score", lab.progress.score).field("max_score", lab.progress.max_score);
    out.end_object();
  }
  fmt::print("{}\n", out.end_array().end_object().str());
}

void print_titles(const Course& course, const report::Style& style) {
  std::string text;
  for (const LabName& lab : course.labs()) {
    text += fmt::format("{:4}  {:<23} {}\n", lab.number, lab.name,
                        report::wrap(course.lab(lab.name).rubric.title, 30, 30, style));
  }
  fmt::print("{}\nTo start: overlab init DIR\n", text);
}

void print_progress(const std::vector<Standing>& labs, const report::Style& style) {
  const Standing* next = workspace::at_hand(labs);
  for (const Standing& lab : labs) {
    std::string state = lab.edited ? "edited, not checked" : "";
    if (lab.checked) state = "could not be judged";
    if (is_scored(lab))
      state = fmt::format("{:g}/{:g}", lab.progress.score, lab.progress.max_score);
    if (lab.passed()) {
      state = report::paint(state + " passed", report::Tone::good, style);
    } else if (is_scored(lab) && !lab.progress.codes.empty()) {
      state += fmt::format(" {}", to_string(lab.progress.codes.front()));
    }
    fmt::print("{} {:2}  {:<{}}{}\n", &lab == next ? '>' : ' ', lab.lab.number,
               lab.lab.name + (state.empty() ? "" : " "), state.empty() ? 1 : 24, state);
  }
  fmt::print("\n{} of {} passed. ", std::ranges::count_if(labs, &Standing::passed), labs.size());
  if (next == nullptr) return fmt::print("`overlab pack` writes the file to hand in.\n");
  fmt::print("Next: {}\n", next->lab.folder);
}

Exit run(const Options& options) {
  const std::optional<workspace::Workspace> here = workspace::find_workspace(".");
  const Course course = workspace::open_course(options.course, here);
  std::vector<Standing> labs = here ? workspace::standings(*here, course) : std::vector<Standing>();
  const bool with_progress = !labs.empty();
  if (!with_progress) {
    for (const LabName& lab : course.labs()) labs.push_back({.lab = lab});
  }

  if (options.json) {
    print_json(course, labs, with_progress);
  } else if (with_progress) {
    print_progress(labs, report::detect_style(STDOUT_FILENO));
  } else {
    print_titles(course, report::detect_style(STDOUT_FILENO));
  }
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.flag("--json", options.json, "Print one JSON document");
  bind_course(arguments, options.course);
}

const Command command("list", Audience::students, "List the labs, and your progress", bind, run);

}  // namespace
}  // namespace overlab::cli::list_command
