#include <algorithm>
#include <span>

#include "judge/score/result.h"
#include "report/html_parts.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

Markup place_html(const std::string& text, const std::string& anchor) {
  if (anchor.empty()) return Markup().add("<span class=place>{}</span>", text);
  return Markup().add("<a class=place href='#{}'>{}</a>", anchor, text);
}

Markup finding_html(const Finding& finding, const Subject& subject, const Listing& listing) {
  Markup html;
  html.add("<header><button aria-pressed=false><b>{}</b> {}</button>{}</header><p>{}</p>",
           to_string(finding.severity), to_string(finding.code),
           place_html(location(finding, subject.trace), listing.anchor(finding.file, finding.line)),
           finding.message);
  if (const std::string costs = cost(finding, subject); !costs.empty()) {
    const double share =
        *finding.cost_ms / std::max(span_around(finding, subject), *finding.cost_ms);
    html.add("<p class=cost><span class=meter><span style='width:{:.1f}%'></span></span>{}</p>",
             100 * share, costs);
  }
  for (const Related& related : finding.related) {
    const std::string place =
        related.line > 0 ? fmt::format("{}:{}", related.file, related.line) : "";
    html.add("<p class=related>{} {}</p>",
             place_html(place, listing.anchor(related.file, related.line)), related.message);
  }
  if (!finding.detail.empty()) html.add("<pre>{}</pre>", finding.detail);
  if (!finding.help.empty()) html.add("<p class=help><b>Help:</b> {}</p>", finding.help);
  return html;
}

Markup mark_table(std::string_view heading, const std::vector<Mark>& marks, bool questions) {
  Markup rows;
  for (const Mark& mark : marks) {
    rows.add("<tr><td class='standing {}'>{}<td>{}",
             is_partly_met(mark) ? "warning" : to_string(mark.outcome), standing(mark, questions),
             mark.title);
    if (!mark.answer.empty()) rows.add("<small>Answer given: {}</small>", mark.answer);
    if (!mark.note.empty()) rows.add("<small>{}</small>", mark.note);
    rows.add("<td class=id><code>{}</code><td class=number>{}\n", mark.id, points_of(mark));
  }
  if (marks.empty()) return rows;
  return Markup().add("<section><h2>{}</h2><table class='card marks'>{}</table></section>\n",
                      heading, rows);
}

std::string_view engines_allow(int copy_engines) {
  if (copy_engines <= 0) return "copies take turns with kernels";
  return copy_engines == 1 ? "one copy at a time, beside kernels"
                           : "an upload and a download at once, beside kernels";
}

}  // namespace

Markup findings_html(const Subject& subject, const Listing& listing, int run) {
  Markup html;
  int number = 0;
  for (const Finding& finding : findings_of(subject)) {
    html.add("<article class='finding card {}' id=finding-{}-{}>{}</article>\n",
             to_string(finding.severity), run, number++, finding_html(finding, subject, listing));
  }
  if (number == 0) html.add("<p class='card none'>No findings.</p>");
  return html;
}

Markup marks_html(const Result& result) {
  return Markup().add("{}{}{}", mark_table("Criteria", result.criteria, false),
                      mark_table("Questions", result.questions, true),
                      mark_table("Scored by a person", result.manual, false));
}

Markup phases_html(const Analysis& analysis) {
  constexpr std::size_t most_rows = 200;
  if (analysis.phases.size() < 2) return {};
  Markup rows;
  rows.add("<tr><th>{}<th>{}", phase_headings[0], phase_headings[1]);
  for (const std::string& heading : std::span(phase_headings).subspan(2)) {
    rows.add("<th class=number>{}", heading);
  }
  for (const std::size_t at : phases_to_list(analysis, most_rows)) {
    const PhaseRow cells = phase_row(analysis.phases[at]);
    rows.add("\n<tr aria-current={}><td><button data-phase={}>{}</button><td>{}",
             at == analysis.shown_phase, at, cells[0], cells[1]);
    for (const std::string& cell : std::span(cells).subspan(2))
      rows.add("<td class=number>{}", cell);
  }
  if (analysis.phases.size() > most_rows) {
    rows.add("<tr><td colspan=7>and {} more", analysis.phases.size() - most_rows);
  }
  return Markup().add(
      "<section class=phases><h2>Phases</h2><div class=card><table>{}</table></div></section>\n",
      rows);
}

Markup devices_html(const Trace& trace) {
  // Another profiler's trace does not say, and a Device then holds its defaults.
  if (trace.origin == Origin::nsight || trace.origin == Origin::pytorch) return {};
  Markup html;
  for (const Device& device : trace.devices) {
    html.add("<table class=card><tr><th colspan=2>{}{}", device.name,
             trace.measured() ? "" : " (a model)");
    html.add("<tr><td>Copy engines<td>{}: {}", device.copy_engines,
             engines_allow(device.copy_engines));
    html.add("<tr><td>Concurrent kernels<td>{}",
             device.concurrent_kernels ? "yes, when one leaves room" : "no");
    if (device.multiprocessors > 0)
      html.add("<tr><td>Multiprocessors<td>{}", device.multiprocessors);
    html.add("</table>\n");
  }
  if (trace.devices.empty()) return html;
  return Markup().add("<section><h2>The device’s limits</h2>{}</section>\n", html);
}

}  // namespace overlab::report
