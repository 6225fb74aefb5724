#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/sweep.h"
#include "report/terminal_parts.h"

namespace overlab::report {

std::string sweep_chart(const Subject& subject, const Style& style) {
  constexpr std::size_t most_rows = 24;
  constexpr int words_width = 24;
  const std::optional<Sweep> sweep = find_sweep(subject);
  if (!sweep) return "";
  double slowest = 0;
  std::size_t points = 0;
  for (const Sweep::Series& series : sweep->series) {
    for (const Sweep::Point& point : series.points) slowest = std::max(slowest, point.span_ms);
    points += series.points.size();
  }

  std::string text = paint(sweep->title, Tone::bold, style) + "\n";
  std::size_t rows = 0;
  for (const Sweep::Series& series : sweep->series) {
    if (!series.name.empty() && rows < most_rows) text += fmt::format("  {}\n", series.name);
    for (const Sweep::Point& point : series.points) {
      if (rows++ >= most_rows) break;
      const long length = std::lround((style.width - words_width) * point.span_ms / slowest);
      std::string bar;
      for (long at = 0; at < std::max(length, 1L); ++at) bar += style.unicode ? "█" : "#";
      text += fmt::format("  {:>10} {} {}\n", sweep->label(point.value),
                          paint(bar, Tone::upload, style), format_ms(point.span_ms));
    }
  }
  if (points > most_rows)
    text += fmt::format("  and {} more; --html plots them\n", points - most_rows);
  return sweep->caption.empty() ? text : text + "  " + wrap(sweep->caption, 2, 2, style) + "\n";
}

}  // namespace overlab::report
