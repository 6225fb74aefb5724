#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/terminal_parts.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

constexpr std::size_t most_detail_lines = 40;

Tone tone_of(Severity severity) {
  return severity == Severity::error     ? Tone::error
         : severity == Severity::warning ? Tone::warning
                                         : Tone::note;
}

std::optional<std::string_view> source_line(const Trace& trace, const std::string& file, int line) {
  const auto source = trace.sources.find(file);
  if (source == trace.sources.end() || line <= 0) return std::nullopt;
  std::string_view text = source->second;
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == text.npos) return std::nullopt;
    text.remove_prefix(end + 1);
  }
  text = text.substr(0, text.find('\n'));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

class Quoter {
 public:
  Quoter(const Finding& finding, const Subject& subject, const Style& style)
      : finding_(finding), subject_(subject), style_(style) {
    int widest = finding.line;
    for (const Related& related : finding.related) widest = std::max(widest, related.line);
    margin_.assign(std::max<std::size_t>(std::to_string(widest).size(), 2), ' ');
  }

  std::string quote() && {
    const Tone tone = tone_of(finding_.severity);
    const std::string head =
        fmt::format("{}[{}]", to_string(finding_.severity), to_string(finding_.code));
    text_ =
        fmt::format("{}: {}\n", paint(head, tone, style_),
                    paint(wrap(finding_.message, head.size() + 2, 2, style_), Tone::bold, style_));
    const std::string place = location(finding_, subject_.trace);
    if (!place.empty()) arrow("-->", place);

    const std::string costs = cost(finding_, subject_);
    const bool nvcc_quotes_it = finding_.code == Code::compile_error && !finding_.detail.empty();
    const bool quoted = !nvcc_quotes_it && snippet(finding_.file, finding_.line, '^', costs, tone);
    std::vector<std::string> notes;
    if (!quoted && !costs.empty()) notes.push_back(costs);
    for (const Related& related : finding_.related) add_related(related, notes);
    if (!finding_.detail.empty()) {
      text_ += gutter() + "\n";
      text_ += quote_text(detail(), gutter() + " ", most_detail_lines, style_);
    }
    for (const std::string& note : notes) remark("note", note);
    if (!finding_.help.empty()) remark("help", finding_.help);
    return std::move(text_);
  }

 private:
  std::string gutter() const { return margin_ + paint(" |", Tone::faint, style_); }
  int room() const { return style_.width - static_cast<int>(margin_.size()) - 3; }

  /// A sentence is wrapped. A compiler's words keep their own lines.
  std::string detail() const {
    const std::string& text = finding_.detail;
    if (finding_.code == Code::compile_error) return text;
    Style narrow = style_;
    narrow.width = room();
    return join(split(text, '\n'), "\n", [&](const std::string& line) {
      return columns(line) > narrow.width ? wrap(line, 0, 0, narrow) : line;
    });
  }

  void arrow(std::string_view mark, std::string_view place) {
    const int indent = margin_.size() + 4;
    text_ += fmt::format("{}{} {}\n", margin_, paint(mark, Tone::faint, style_),
                         wrap(place, indent, indent, style_));
  }

  void add_related(const Related& related, std::vector<std::string>& notes) {
    const std::string place = fmt::format("{}:{}", related.file, related.line);
    if (!source_line(subject_.trace, related.file, related.line)) {
      notes.push_back(related.line > 0 ? place + ": " + related.message : related.message);
      return;
    }
    if (related.file != finding_.file) arrow(":::", place);
    snippet(related.file, related.line, '-', related.message, Tone::note);
  }

  /// False when the trace does not hold the line.
  bool snippet(const std::string& file, int line, char mark, std::string_view label, Tone tone) {
    const auto source = source_line(subject_.trace, file, line);
    if (!source) return false;
    std::string code = fit(*source, room(), style_);
    int indent = std::min(code.find_first_not_of(' '), code.size());
    if (constexpr int least = 4; indent > least && code.ends_with("...")) {
      code = fit(std::string(least, ' ') + std::string(trim(*source)), room(), style_);
      indent = least;
    }
    text_ += fmt::format("{}\n{} {}\n", gutter(),
                         paint(fmt::format("{:>{}} |", line, margin_.size()), Tone::faint, style_),
                         code);
    Style narrow = style_;
    narrow.width = std::max(room() - indent - 2, 20);
    for (const std::string& part : split(wrap(label, 0, 0, narrow), '\n')) {
      const std::string marked =
          part.empty() ? std::string(1, mark) : fmt::format("{} {}", mark, part);
      text_ +=
          fmt::format("{} {}{}\n", gutter(), std::string(indent, ' '), paint(marked, tone, style_));
      mark = ' ';
    }
    return true;
  }

  void remark(std::string_view kind, std::string_view words) {
    const int indent = margin_.size() + kind.size() + 5;
    text_ += fmt::format("{} {} {}: {}\n", margin_, paint("=", Tone::faint, style_),
                         paint(kind, Tone::bold, style_), wrap(words, indent, indent, style_));
  }

  const Finding& finding_;
  const Subject& subject_;
  const Style& style_;
  std::string margin_;
  std::string text_;
};

}  // namespace

std::string quote_finding(const Finding& finding, const Subject& subject, const Style& style) {
  return Quoter(finding, subject, style).quote();
}

std::string quote_text(std::string_view text, std::string_view margin, std::size_t most,
                       const Style& style) {
  constexpr int longest_line = 400;
  const auto lines =
      split(printable(text.substr(0, text.find_last_not_of("\r\n") + 1), style), '\n');
  std::string quoted;
  for (std::size_t index = 0; index < std::min(most, lines.size()); ++index) {
    quoted += fmt::format("{}{}\n", margin, fit(lines[index], longest_line, style));
  }
  if (lines.size() > most) {
    quoted += fmt::format("{}({})\n", margin, count_of(lines.size() - most, "more line"));
  }
  return quoted;
}

}  // namespace overlab::report
