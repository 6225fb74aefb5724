#include "report/html.h"

#include "base/layout.h"
#include "base/text.h"
#include "report/html_parts.h"
#include "report/timeline.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

/// One of the one or two traces on the page.
struct Run {
  const Subject& subject;
  int number;
  Listing listing;
};

Markup header(const Subject& subject, const HtmlOptions& options) {
  const std::string& reason = why_unjudged(subject);
  const Tone tone = verdict_tone(subject);
  Markup html;
  html.add("<header class=top><h1>{}</h1><a {} class='verdict {}'>{}</a><p>", subject.title,
           subject.result != nullptr ? "href=#marks" : "",
           tone == Tone::good    ? "good"
           : tone == Tone::error ? "error"
                                 : "warning",
           verdict(subject));
  if (!options.author.empty()) html.add("{} · ", options.author);
  html.add("<b id=provenance>{}</b>", provenance(subject.trace));
  if (subject.trace.program) html.add(" · the program {}", program_ending(subject.trace));
  html.add("</p><button id=theme class=tool>Light or dark</button></header>\n");
  if (!reason.empty()) html.add("<p class='card warning reason'><b>Unjudged:</b> {}</p>", reason);
  return html;
}

Markup figures(const Subject& subject, const Subject* before) {
  const auto ran = [](const Subject* one) {
    return one != nullptr && !one->analysis.timeline.operations.empty();
  };
  if (!ran(&subject)) return {};
  const std::vector<Figure> now = figures_of(subject.analysis.metrics);
  const std::vector<Figure> old = ran(before) ? figures_of(before->analysis.metrics) : now;
  Markup html;
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (now[index].value.empty()) continue;
    html.add("<div title='{}'><dt>{}<dd>{}", now[index].meaning, now[index].label,
             now[index].value);
    const std::string& was = old[index].value;
    if (!was.empty() && was != now[index].value) html.add("<small>was {}</small>", was);
    html.add("</div>");
  }
  for (const Figure& figure : reported_by(subject)) {
    html.add("<div><dt>{}<dd>{}<small>as reported</small></div>", figure.label, figure.value);
  }
  return Markup().add("<dl class='figures card'>{}</dl>\n", html);
}

Markup timelines(const std::vector<Run>& runs) {
  Markup canvases;
  for (const Run& run : runs) {
    const Subject& subject = run.subject;
    canvases.add("<figure>");
    if (runs.size() > 1) {
      canvases.add("<figcaption><b>{}</b> {}: {}, {}</figcaption>",
                   run.number == 0 ? "Before" : "After", subject.title, verdict(subject),
                   provenance(subject.trace));
    }
    if (const std::string one = shown_case(subject.trace); !one.empty()) {
      canvases.add("<small>This is {}.</small>", one);
    }
    if (const std::string phase = shown_phase(subject.analysis); !phase.empty()) {
      canvases.add("<small>The figures are of {}. <b>All</b> shows the others.</small>", phase);
    }
    const Nanos start_up = main_interval(subject).start - device_interval(subject).start;
    if (start_up > 0) {
      canvases.add(
          "<small>The figures include {} of start-up, before 0. <b>All</b> shows it.</small>",
          format_ms(to_ms(start_up)));
    }
    canvases.add(
        "<canvas id=run-{} tabindex=0 role=application aria-describedby=keys "
        "aria-label='Timeline of {}'></canvas></figure>\n",
        run.number, subject.title);
  }
  return Markup().add(R"(<section id=timeline><div class=bar><h2>Timeline</h2><div class=tools>
<label><input type=checkbox id=show-streams checked>Streams</label>
<label><input type=checkbox id=show-ideal checked>Ideal</label>
<button class=tool id=zoom-out aria-label='Zoom out'>−</button>
<button class=tool id=zoom-in aria-label='Zoom in'>+</button>
<button class=tool id=zoom-home title='Show the work that the figures are of'>Fit</button>
<button class=tool id=zoom-all title='Show the whole trace'>All</button></div></div>
<div class=card><noscript>The timeline needs JavaScript.</noscript>{}
<ul id=legend class=legend></ul></div>
<p id=keys class=hint><span class=for-touch>Tap a bar for its details, drag to pan, pinch to zoom.
</span><span class=for-mouse>Click a bar for its details, drag to pan, Ctrl+wheel to zoom. Keys:
<kbd>←</kbd> <kbd>→</kbd> pan, <kbd>+</kbd> <kbd>−</kbd> zoom, <kbd>0</kbd> fit, <kbd>↑</kbd>
<kbd>↓</kbd> row, <kbd>n</kbd> <kbd>p</kbd> next and previous bar, <kbd>Esc</kbd> clear.</span></p>
<div id=tip hidden></div></section>
)",
                      canvases);
}

/// The source and the graph show one run at a time.
Markup run_switch(const std::vector<Run>& runs) {
  if (runs.size() < 2) return {};
  return Markup().add(
      "<div class='tools switch'><button class=tool data-show=0>Before</button>"
      "<button class=tool data-show=1>After</button></div>");
}

/// The scripts fill this in, and show it if there is something to draw.
Markup graph_frame(const std::vector<Run>& runs) {
  return Markup().add(R"(<section id=graph hidden><div class=bar><h2>Dependencies</h2>{}</div>
<div class=card><p id=graph-caption></p><div id=graph-picture></div>
<ul id=graph-legend class=legend></ul></div>
<p class=hint>An arrow means that one step ends before the next starts. Steps with no path of
arrows between them may run in any order, or at once. “…” marks arrows to steps that are not
drawn. Widths are not times.</p></section>
)",
                      run_switch(runs));
}

Markup details_frame() {
  return Markup().add(R"(<div id=details class=card hidden><div id=details-text role=status></div>
<div class=tools><span id=stepper><button class=tool id=previous aria-label='Previous occurrence'>‹</button>
<span id=occurrence></span>
<button class=tool id=next aria-label='Next occurrence'>›</button></span>
<button class=tool id=other-picture>Graph or timeline</button>
<button class=tool id=close aria-label='Clear the selection'>×</button></div></div>
)");
}

Markup sources(const std::vector<Run>& runs) {
  Markup listings;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run)
    listings.add("{}", run->listing.render());
  if (listings.str().empty()) return listings;
  return Markup().add("<section class=sources><div class=bar><h2>Source</h2>{}</div>{}</section>\n",
                      run_switch(runs), listings);
}

Markup section(std::string_view name, std::string_view heading, const Markup& content) {
  if (content.str().empty()) return {};
  return Markup().add("<section class={}><h2>{}</h2>{}</section>\n", name, heading, content);
}

Markup findings(const std::vector<Run>& runs) {
  const bool all_fixed = findings_of(runs.back().subject).empty();
  // The list scrolls in its own pane, so the count says whether there is more.
  const auto counted = [](std::string_view heading, const Run& run) {
    const std::size_t count = findings_of(run.subject).size();
    return count > 1 ? fmt::format("{} ({})", heading, count) : std::string(heading);
  };
  const auto cards = [](const Run& run) {
    return findings_html(run.subject, run.listing, run.number);
  };
  Markup html = cards(runs.back());
  if (runs.size() > 1) {
    html.add("<details {}><summary>{}</summary>{}</details>", all_fixed ? "open" : "",
             counted("Findings before", runs.front()), cards(runs.front()));
  }
  Markup limits;
  for (const std::string& limit : limits_of(runs.back().subject.trace)) limits.add("<li>{}", limit);
  if (!limits.str().empty()) {
    html.add("<div class='card limits'><h3>What this trace cannot show</h3><ul>{}</ul></div>",
             limits);
  }
  return section("findings", counted("Findings", runs.back()),
                 Markup().add("<div class=pane>{}</div>", html));
}

Markup appendix(const Subject& subject, const HtmlOptions& options) {
  Markup rest;
  if (subject.result != nullptr) rest.add("<div id=marks>{}</div>", marks_html(*subject.result));
  rest.add("{}{}{}", sweep_html(subject), phases_html(subject.analysis),
           chunk_curve_html(subject.analysis));
  if (!trim(options.writeup).empty()) {
    rest.add("{}", section("writeup", "Write-up",
                           Markup().add("<div class=card id=writeup>{}</div>",
                                        from_markdown(options.writeup))));
  }
  if (!trim(subject.trace.output).empty()) {
    rest.add("{}", section("output", "What it printed",
                           Markup().add("<pre class=card>{}</pre>", subject.trace.output)));
  }
  rest.add("{}<footer>overlab {}", devices_html(subject.trace), layout::version());
  if (subject.trace.lab) rest.add(" · seed {}", subject.trace.lab->seed);
  if (const auto& run = subject.trace.case_run)
    rest.add(" · case {} · seed {}", run->id, run->seed);
  return rest.add("</footer>\n");
}

/// JSON that cannot end its script element, or open a comment in it.
std::string data_block(const std::vector<Run>& runs) {
  json::Writer out;
  out.begin_array();
  for (const Run& run : runs) write_run(out, run.subject, run.listing);
  return replace_all(out.end_array().str(), "<", "\\u003c");
}

}  // namespace

std::string render_html(const Subject& subject, const HtmlOptions& options) {
  std::vector<Run> runs;
  for (const Subject* each : {options.before, &subject}) {
    const int number = runs.size();
    if (each != nullptr) runs.push_back({*each, number, Listing(*each, number)});
  }
  if (runs.size() > 1) runs.back().listing.mark_changes_since(runs.front().listing);
  Markup head;
  head.add(R"(<!doctype html>
<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}{}: {}</title>
)",
           options.author.empty() ? "" : options.author + " · ", subject.title, verdict(subject));
  Markup body;
  body.add("<body><main><div class=lead>{}{}{}</div>", header(subject, options),
           figures(subject, options.before), timelines(runs));
  body.add("<aside id=side>{}{}</aside>", findings(runs), sources(runs));
  body.add("<div class=rest>{}{}</div>{}</main>", graph_frame(runs), appendix(subject, options),
           details_frame());
  return fmt::format(
      "{}<style>\n{}</style>\n{}<script type=application/json id=runs>{}</script>\n"
      "<script>\n{}</script>\n</html>\n",
      head.str(), page_style, body.str(), data_block(runs), page_script);
}

}  // namespace overlab::report
