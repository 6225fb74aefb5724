#include "batch/hosted/hosted.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"

namespace overlab::hosted {
namespace {

/// A row of the site's own table.
struct Test {
  std::string name;
  double score = 0;
  double max_score = 0;
  std::string note;
  bool passed = false;
};

struct Outline {
  std::vector<Test> tests;
  double score = 0;
  double max_score = 0;
  std::string output;
  std::vector<std::string> unjudged;
};

double rounded(double points) { return std::round(points * 1e4) / 1e4; }

std::string shortened(const std::string& text, std::size_t most) {
  return text.size() <= most ? text : text.substr(0, most) + "\n[the rest is cut]\n";
}

Outline outline_of(const std::vector<Part>& parts) {
  // PrairieLearn takes 1 MiB, and JSON may spell a byte with six.
  constexpr std::size_t most_output = 100'000;
  constexpr std::size_t most_note = 2000;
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
    for (const auto* marks : {&result.criteria, &result.questions, &result.manual}) {
      for (const Mark& mark : *marks) {
        if (mark.outcome == Verdict::deferred ||
            (mark.max_score == 0 && mark.outcome == Verdict::unanswered))
          continue;
        outline.tests.push_back(
            {fmt::format("{}: {}", result.lab, mark.title.empty() ? mark.id : mark.title),
             rounded(mark.score * scale), rounded(mark.max_score * scale),
             shortened(mark.note, most_note), mark.outcome == Verdict::met});
      }
    }
  }
  return outline;
}

}  // namespace

std::string gradescope_results(const std::vector<Part>& parts) {
  const Outline outline = outline_of(parts);
  std::string output;
  for (const std::string& reason : outline.unjudged) output += reason + "\n\n";

  // As "text", or a launch's <<<...>>> would be read as HTML.
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("output", output + outline.output).field("output_format", "text");
  if (outline.unjudged.empty()) {
    out.field("score", rounded(outline.score));
    out.field("test_output_format", "text").field("test_name_format", "text");
    out.key("tests").begin_array();
    for (const Test& test : outline.tests) {
      out.begin_object()
          .field("name", test.name)
          .field("score", test.score)
          .field("max_score", test.max_score);
      out.field("status", test.passed ? "passed" : "failed").field("output", test.note);
      out.field("visibility", "visible").end_object();
    }
    out.end_array();
  }
  return out.end_object().str() + '\n';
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
      out.begin_object()
          .field("name", test.name)
          .field("points", test.score)
          .field("max_points", test.max_score);
      out.field("message", test.note).end_object();
    }
  } else {
    out.key("format_errors").begin_array();
    for (const std::string& reason : outline.unjudged) out.value(reason);
  }
  return out.end_array().end_object().str() + '\n';
}

}  // namespace overlab::hosted
