#include "report/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "judge/score/result.h"
#include "report/terminal_parts.h"
#include "report/timeline.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

constexpr int caption_indent = 13;  // under the timeline's first column
constexpr std::size_t most_trace_findings = 8;
constexpr std::size_t most_lab_findings = 20;
constexpr std::size_t most_output_lines = 15;
constexpr std::string_view rerun_advice =
    "This trace lacks a kind of round that a check makes now, so that part keeps the verdict that "
    "its calls give. Check the solution again, or grade it with --rerun.";

/// Joins the blocks that are not empty, with a blank line between them.
std::string paragraphs(std::vector<std::string> blocks) {
  std::erase(blocks, "");
  return join(blocks, "\n");
}

std::string indented(std::string_view text, int indent, const Style& style) {
  return std::string(indent, ' ') + wrap(text, indent, indent, style) + "\n";
}

std::string headline(const Subject& subject, const Style& style) {
  const std::string title = printable(subject.title, style);
  const std::string said = verdict(subject);
  const std::string source = "(" + fit(provenance(subject.trace), style.width - 4, style) + ")";
  const bool fits = columns(title + said + source) + 3 <= style.width;
  return fmt::format("{}: {}{}{}\n", paint(title, Tone::bold, style),
                     paint(said, verdict_tone(subject), style), fits ? " " : "\n  ", source);
}

Nanos length_of(const Subject& subject) {
  const Interval interval = main_interval(subject);
  return interval.end - interval.start;
}

std::string timeline(const Subject& subject, Nanos length, const Style& style) {
  const std::string sketch = sketch_timeline(subject, length, style);
  if (sketch.empty()) return "";
  const Metrics& metrics = subject.analysis.metrics;
  const std::string span = format_ms(metrics.span_ms);
  std::string caption = span + (metrics.measured ? " measured" : " predicted");
  if (metrics.ideal_ms && format_ms(*metrics.ideal_ms) != span) {
    caption += fmt::format("; the model says that {} is possible", format_ms(*metrics.ideal_ms));
  }
  if (const std::string one = shown_case(subject.trace); !one.empty()) {
    caption += "\nthis is " + one;
  }
  if (const std::string phase = shown_phase(subject.analysis); !phase.empty()) {
    caption += "\nthis is " + phase;
  }
  if (main_interval(subject).start > device_interval(subject).start) {
    caption += fmt::format("\nthe last {} are drawn; little ran before",
                           format_ms(to_ms(length_of(subject))));
  }
  if (metrics.run_ms && metrics.submit_ms) {
    caption += fmt::format("\nrun returned after {}, of which submitting took {}",
                           format_ms(*metrics.run_ms), format_ms(*metrics.submit_ms));
  }
  if (metrics.first_output_ms) {
    caption += "\nthe first output was ready after " + format_ms(*metrics.first_output_ms);
  }
  for (const Figure& figure : reported_by(subject)) {
    caption += fmt::format("\nreported: {} = {}", figure.label, figure.value);
  }
  return sketch + indented(caption, caption_indent, style);
}

std::string totals(const Metrics& metrics) {
  if (metrics.kernel_ms + metrics.copy_ms == 0) return "";
  std::string text = fmt::format("  {:11}{}, running for {}\n", "kernels", metrics.kernels,
                                 format_ms(metrics.kernel_ms));
  if (metrics.migrated_bytes > 0) {
    text += fmt::format("  {:11}{:.3g} MB of managed memory, moving for {}\n", "migrations",
                        static_cast<double>(metrics.migrated_bytes) / 1e6,
                        format_ms(metrics.migration_ms));
  }
  if (metrics.copies == 0) return text;
  text += fmt::format("  {:11}{} ({} pageable), running for {}\n", "copies", metrics.copies,
                      metrics.pageable_copies, format_ms(metrics.copy_ms));
  return text +
         fmt::format("  {:11}{} with both running\n", "overlap", format_ms(metrics.overlapped_ms));
}

std::string findings(const Subject& subject, const Style& style) {
  const std::vector<Finding>& all = findings_of(subject);
  const std::size_t most = is_graded(subject) ? most_lab_findings : most_trace_findings;
  std::vector<std::string> blocks;
  std::map<std::string_view, int> left_out;
  for (const Finding& finding : all) {
    const bool error = finding.severity == Severity::error;
    if (blocks.size() < (error ? most_lab_findings : most)) {
      blocks.push_back(quote_finding(finding, subject, style));
    } else {
      ++left_out[to_string(finding.code)];
    }
  }
  std::vector<std::string> counts;
  for (const auto& [code, count] : left_out) counts.push_back(fmt::format("{} {}", count, code));
  if (!counts.empty()) {
    blocks.push_back(indented(
        fmt::format("Not shown: {}. --html and --json list them.", join(counts, ", ")), 0, style));
  }
  return paragraphs(blocks);
}

std::string mark_row(const Mark& mark, bool question, const Style& style) {
  constexpr int indent = 13;
  const bool settled = mark.outcome == Verdict::met || mark.outcome == Verdict::missed;
  const Tone tone = !settled                       ? Tone::faint
                    : is_partly_met(mark)          ? Tone::warning
                    : mark.outcome == Verdict::met ? Tone::good
                                                   : Tone::error;
  const std::string_view word = standing(mark, question);
  const std::string points = points_of(mark);
  const std::string title = mark.title == mark.id ? mark.id : mark.id + ": " + mark.title;
  std::string row = "  " + paint(fmt::format("{:11}", word), tone, style);
  Style column = style;
  column.width -= indent + (points.empty() ? 0 : 8);
  // An open question is only a reminder; its whole text is in the file of answers.
  const bool brief = question && !settled;
  auto lines = split(brief ? fit(title, column.width, style) : wrap(title, 0, 0, column), '\n');
  if (!points.empty()) {
    lines[0] += fmt::format("{:>{}}", points, std::max(column.width - columns(lines[0]), 0) + 8);
  }
  row += join(lines, "\n" + std::string(indent, ' ')) + "\n";
  if (brief) return row;
  if (!mark.answer.empty())
    row += indented("your answer: " + fit(mark.answer, 40, style), indent, style);
  return mark.note.empty() ? row : row + indented(mark.note, indent, style);
}

std::string marks(std::string_view heading, const std::vector<Mark>& rows, bool questions,
                  const Style& style) {
  if (rows.empty()) return "";
  std::string text = paint(heading, Tone::bold, style) + "\n";
  for (const Mark& mark : rows) text += mark_row(mark, questions, style);
  return text;
}

std::string unjudged(const Subject& subject, const Style& style) {
  const std::string& reason = why_unjudged(subject);
  if (reason.empty()) return "";
  return paint("unjudged", Tone::warning, style) + ": " + wrap(reason, 10, 2, style) + "\n";
}

std::string limits(const Trace& trace, const Style& style) {
  std::string text;
  for (const std::string& limit : limits_of(trace))
    text += "  - " + wrap(limit, 4, 4, style) + "\n";
  return text.empty() ? "" : paint("What this trace cannot show", Tone::bold, style) + "\n" + text;
}

/// A program that is not being graded has printed to the terminal itself.
std::string program(const Subject& subject, const Style& style) {
  const Trace& trace = subject.trace;
  const std::string ending =
      trace.program ? fmt::format("The program {}.\n", program_ending(trace)) : "";
  if (trim(trace.output).empty() || (trace.program && !is_graded(subject))) return ending;
  return paint("The solution printed", Tone::bold, style) + "\n" +
         quote_text(trace.output, "  > ", most_output_lines, style) + ending;
}

/// The findings of `these` whose code `those` have fewer of. Lines move as code is edited, so a
/// finding that stays at its place is matched first, and then any of its code.
std::string unmatched(std::string_view heading, const Subject& these, const Subject& those,
                      const Style& style) {
  const auto keys_of = [](const Subject& subject) {
    std::vector<std::pair<Code, std::string>> keys;
    for (const Finding& finding : findings_of(subject)) {
      keys.emplace_back(finding.code, location(finding, subject.trace));
    }
    return keys;
  };
  auto left = keys_of(these);
  auto others = keys_of(those);
  for (const bool by_place : {true, false}) {
    std::erase_if(left, [&](const auto& key) {
      const auto match = std::ranges::find_if(others, [&](const auto& other) {
        return by_place ? other == key : other.first == key.first;
      });
      if (match == others.end()) return false;
      others.erase(match);
      return true;
    });
  }
  std::string text;
  for (const auto& [code, place] : left) {
    text +=
        "  " + fit(fmt::format("{:17}{}", to_string(code), place), style.width - 2, style) + "\n";
  }
  return text.empty() ? "" : paint(heading, Tone::bold, style) + "\n" + text;
}

}  // namespace

std::string render_terminal(const Subject& subject, const Style& style) {
  const Trace& trace = subject.trace;
  std::vector<std::string> blocks = {headline(subject, style),
                                     phase_table(subject.analysis, style),
                                     sweep_chart(subject, style),
                                     timeline(subject, length_of(subject), style),
                                     is_graded(subject) ? "" : totals(subject.analysis.metrics),
                                     findings(subject, style),
                                     program(subject, style)};
  if (const Result* result = subject.result) {
    blocks.push_back(marks("Criteria", result->criteria, false, style));
    blocks.push_back(marks("Questions", result->questions, true, style));
    blocks.push_back(marks("Scored by a person", result->manual, false, style));
    if (result->needs_rerun) blocks.push_back(indented(rerun_advice, 0, style));
  }
  blocks.push_back(limits(trace, style));
  blocks.push_back(unjudged(subject, style));
  return paragraphs(blocks);
}

std::string render_comparison(const Subject& before, const Subject& after, const Style& style) {
  const Nanos length = std::max(length_of(before), length_of(after));
  const auto side = [&](std::string_view word, Subject subject) {
    subject.title = fmt::format("{}, {}", word, subject.title);
    return headline(subject, style) + timeline(subject, length, style);
  };
  const auto row = [](std::string_view label, std::string_view old, std::string_view now) {
    return fmt::format("  {:20}{:>10}{:>12}\n", label, old.empty() ? "-" : old,
                       now.empty() ? "-" : now);
  };
  std::string table = row("", "before", "after");
  const std::vector<Figure> old = figures_of(before.analysis.metrics);
  const std::vector<Figure> now = figures_of(after.analysis.metrics);
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (old[index].value.empty() && now[index].value.empty()) continue;
    table += row(now[index].label, old[index].value, now[index].value);
  }
  return paragraphs({side("before", before), side("after", after), table,
                     unmatched("Gone", before, after, style),
                     unmatched("New", after, before, style), findings(after, style),
                     limits(after.trace, style), unjudged(after, style)});
}

}  // namespace overlab::report
