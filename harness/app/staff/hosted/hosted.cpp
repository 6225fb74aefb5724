#include "app/staff/hosted/hosted.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "report/terminal.h"

namespace overlab::hosted {
namespace {

// PrairieLearn takes 1 MiB, and JSON may spell a byte with six.
constexpr std::size_t most_output = 100'000;
constexpr std::size_t most_note = 2000;

/// A row of the site's own table.
struct Test {
  std::string name;
  double score = 0;
  double max_score = 0;
  std::string note;
  bool passed = false;
  bool withheld = false;  ///< until the grades are published
};

struct Outline {
  std::vector<Test> tests;
  double score = 0;
  double max_score = 0;
  std::string output;
  std::vector<std::string> reasoning;  ///< what the tests and the output leave out
  std::vector<std::string> unjudged;
};

double rounded(double points) { return std::round(points * 1e4) / 1e4; }

std::string shortened(const std::string& text, std::size_t most) {
  return text.size() <= most ? text : text.substr(0, most) + "\n[the rest is cut]\n";
}

std::string name_of(const Result& result, const Mark& mark) {
  return fmt::format("{}: {}", result.lab, mark.title.empty() ? mark.id : mark.title);
}

/// The note of a question that was marked is the key's reasoning, which gives the answer away.
bool has_withheld_note(const Mark& question) {
  return question.max_score > 0 && !question.note.empty() &&
         (question.outcome == Verdict::met || question.outcome == Verdict::missed);
}

Result without_reasoning(Result result) {
  for (Mark& question : result.questions) {
    if (has_withheld_note(question)) question.note.clear();
  }
  return result;
}

void add_tests(Outline& outline, const Result& result, double scale) {
  for (const auto* marks : {&result.criteria, &result.questions, &result.manual}) {
    for (const Mark& mark : *marks) {
      if (mark.outcome == Verdict::deferred ||
          (mark.max_score == 0 && mark.outcome == Verdict::unanswered))
        continue;
      outline.tests.push_back({name_of(result, mark), rounded(mark.score * scale),
                               rounded(mark.max_score * scale), shortened(mark.note, most_note),
                               mark.outcome == Verdict::met});
    }
  }
}

Outline outline_of(const std::vector<Part>& parts) {
  Outline outline;
  for (const auto& [result, report, scale] : parts) {
    outline.output += shortened(report, most_output / parts.size()) + '\n';
    if (result.status == Status::unjudged) {
      outline.unjudged.push_back(fmt::format("{} could not be judged, which is not a zero: {}",
                                             result.lab, shortened(result.reason, most_note)));
      continue;
    }
    outline.score += result.score * scale;
    outline.max_score += result.max_score * scale;
    add_tests(outline, without_reasoning(result), scale);
    for (const Mark& question : result.questions) {
      if (has_withheld_note(question))
        outline.reasoning.push_back(name_of(result, question) + '\n' + question.note);
    }
  }
  return outline;
}

/// Gradescope needs a score, on the whole or on each test, and has no way to say "none". So these
/// are worth nothing of nothing. While one is withheld, Gradescope shows the student no total.
std::vector<Test> tests_of_the_unjudged(const std::string& reasons) {
  return {
      {.name = "NOT GRADED: this is not a zero",
       .note = reasons + "\n\nHand in again, or tell the course's staff."},
      {.name = "For the staff: run the autograder again, or score this by hand", .withheld = true}};
}

void write_gradescope_test(json::Writer& out, const Test& test) {
  out.begin_object().field("name", test.name);
  out.field("score", test.score).field("max_score", test.max_score);
  out.field("status", test.passed ? "passed" : "failed").field("output", test.note);
  out.field("visibility", test.withheld ? "after_published" : "visible").end_object();
}

}  // namespace

Part part_of(const report::Subject& subject) {
  const Result shown = without_reasoning(*subject.result);
  return {*subject.result,
          report::render_terminal({subject.title, subject.trace, subject.analysis, &shown}, {})};
}

Part unjudged_part(const std::string& reason) {
  return {{.lab = "The submission", .status = Status::unjudged, .reason = reason}};
}

std::string gradescope_results(const std::vector<Part>& parts) {
  Outline outline = outline_of(parts);
  json::Writer out(json::Writer::Style::indented);
  out.begin_object();
  std::string heading = join(outline.unjudged, "\n\n");
  if (outline.unjudged.empty()) {
    out.field("score", rounded(outline.score));
    heading =
        fmt::format("Score: {:g} of {:g}", rounded(outline.score), rounded(outline.max_score));
    if (!outline.reasoning.empty()) {
      outline.tests.push_back({.name = "The reasoning behind the answers",
                               .note = join(outline.reasoning, "\n\n"),
                               .passed = true,
                               .withheld = true});
    }
  } else {
    outline.tests = tests_of_the_unjudged(heading);
  }
  // As "text", or a launch's <<<...>>> would be read as HTML.
  out.field("output", heading + "\n\n" + outline.output).field("output_format", "text");
  out.field("test_output_format", "text").field("test_name_format", "text");
  out.key("tests").begin_array();
  for (const Test& test : outline.tests) write_gradescope_test(out, test);
  return out.end_array().end_object().str() + '\n';
}

std::string prairielearn_results(const std::vector<Part>& parts) {
  const Outline outline = outline_of(parts);
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("gradable", outline.unjudged.empty()).field("output", outline.output);
  if (outline.unjudged.empty()) {
    out.field("score",
              outline.max_score > 0 ? std::min(1.0, outline.score / outline.max_score) : 0);
    out.key("tests").begin_array();
    for (const Test& test : outline.tests) {
      out.begin_object().field("name", test.name);
      out.field("points", test.score).field("max_points", test.max_score);
      out.field("message", test.note).end_object();
    }
    out.end_array();
  } else {
    out.field("format_errors", outline.unjudged);
  }
  return out.end_object().str() + '\n';
}

std::string results_for(const std::string& site, const std::vector<Part>& parts) {
  return site == "gradescope" ? gradescope_results(parts) : prairielearn_results(parts);
}

}  // namespace overlab::hosted
