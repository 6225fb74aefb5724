#include <fmt/core.h>

#include <algorithm>

#include "report/terminal_parts.h"
#include "report/wording.h"

namespace overlab::report {

std::string phase_table(const Analysis& analysis, const Style& style) {
  constexpr std::size_t most_rows = 12;
  constexpr int figures_width = 55;
  const std::vector<ProgramPhase>& phases = analysis.phases;
  if (phases.size() < 2) return "";
  const int room = std::clamp(style.width - figures_width, 8, 40);
  const auto row = [&](std::string_view mark, const PhaseRow& cells) {
    const std::string name = fit(cells[0], room, style);
    return fmt::format("{:2}{}{:{}}{:9}{:>8}{:>9}{:>9}{:>8}{:>9}", mark, name, "",
                       room + 1 - columns(name), cells[1], cells[2], cells[3], cells[4], cells[5],
                       cells[6]);
  };

  std::string text = paint(row("", phase_headings), Tone::faint, style) + "\n";
  const std::vector<std::size_t> listed = phases_to_list(analysis, most_rows);
  for (const std::size_t at : listed) {
    const bool is_shown = at == analysis.shown_phase;
    const std::string line = row(is_shown ? ">" : "", phase_row(phases[at]));
    text += (is_shown ? paint(line, Tone::bold, style) : line) + "\n";
  }
  if (listed.size() < phases.size()) {
    text += fmt::format("  and {} more; --json lists them all\n", phases.size() - listed.size());
  }
  return text;
}

}  // namespace overlab::report
