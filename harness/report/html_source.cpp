#include <algorithm>

#include "base/text.h"
#include "report/html_parts.h"

namespace overlab::report {
namespace {

// A longer file is shown only around the lines that matter.
constexpr std::size_t longest_whole_file = 400;
constexpr int context_lines = 6;

}  // namespace

Listing::Listing(const Subject& subject, int run) : trace_(subject.trace), run_(run) {
  if (trace_.lab) open(trace_.lab->solution);
  const Timeline& timeline = subject.analysis.timeline;
  std::vector<bool> seen(trace_.sites.size());
  const auto touch_site = [&](Id site) {
    if (site == none || seen[site]) return;
    seen[site] = true;
    for (const Frame& frame : trace_.sites[site].frames) touch(frame.file, frame.line);
  };
  for (const Finding& finding : findings_of(subject)) {
    if (File* file = touch(finding.file, finding.line)) {
      Severity& worst = file->findings.try_emplace(finding.line, finding.severity).first->second;
      worst = std::min(worst, finding.severity);
    }
    for (const Related& related : finding.related) touch(related.file, related.line);
  }
  for (Id id = timeline.first_call; id < timeline.end_call; ++id) touch_site(trace_.calls[id].site);
  for (const Id id : timeline.operations) touch_site(trace_.operations[id].site);
}

Listing::File* Listing::open(const std::string& name) {
  const auto source = trace_.sources.find(name);
  if (source == trace_.sources.end()) return nullptr;
  const auto [entry, added] = files_.try_emplace(name, File{.number = files_.size()});
  if (added) {
    std::string text = source->second;
    std::erase(text, '\r');
    if (text.ends_with('\n')) text.pop_back();
    entry->second.lines = split(text, '\n');
  }
  return &entry->second;
}

Listing::File* Listing::touch(const std::string& name, int line) {
  File* file = line > 0 ? open(name) : nullptr;
  if (file == nullptr || line > std::ssize(file->lines)) return nullptr;
  file->active.insert(line);
  return file;
}

std::string Listing::anchor(const std::string& name, int line) const {
  const auto file = files_.find(name);
  if (file == files_.end() || !file->second.active.contains(line)) return "";
  return fmt::format("line-{}-{}-{}", run_, file->second.number, line);
}

Markup Listing::render_lines(const std::string& name, const File& file) const {
  Markup html;
  bool skipping = false;
  for (int line = 1; line <= std::ssize(file.lines); ++line) {
    const auto near = file.active.lower_bound(line - context_lines);
    const bool shown = file.lines.size() <= longest_whole_file || trace_.lab ||
                       (near != file.active.end() && *near <= line + context_lines);
    if (!shown && !skipping) html.add("<div class=line><i>…</i></div>");
    skipping = !shown;
    if (!shown) continue;
    const std::string& text = file.lines[line - 1];
    if (!file.active.contains(line)) {
      html.add("<div class=line><i>{}</i><code>{}</code></div>\n", line, text);
      continue;
    }
    const auto finding = file.findings.find(line);
    html.add(
        "<div class='line active {0}' id='{1}'><button aria-label='Select line {2}'>{2}</button>"
        "<code>{3}</code></div>\n",
        finding == file.findings.end() ? "" : to_string(finding->second), anchor(name, line), line,
        text);
  }
  return html;
}

Markup Listing::render() const {
  std::map<std::size_t, Markup> in_order;
  for (const auto& [name, file] : files_) {
    in_order[file.number].add("<h3 class=file>{}</h3>\n{}", name, render_lines(name, file));
  }
  Markup files;
  for (const auto& [number, html] : in_order) files.add("{}", html);
  if (files_.empty()) return files;
  return Markup().add("<div class='source card' data-run={}>{}</div>\n", run_, files);
}

}  // namespace overlab::report
