#include <algorithm>

#include "base/text.h"
#include "report/html_parts.h"
#include "report/line_diff.h"

namespace overlab::report {
namespace {

// A longer file is shown only around the lines that matter.
constexpr std::size_t longest_whole_file = 400;
constexpr int context_lines = 6;

/// A lab's solution, or the file from which most of the work was set going: that of the outermost
/// frames, since a helper in a header may make every call.
std::string main_file(const Subject& subject) {
  const Trace& trace = subject.trace;
  if (trace.lab) return trace.lab->solution;
  if (trace.case_run && trace.sources.contains(trace.case_run->solution)) {
    return trace.case_run->solution;
  }
  std::set<Id> sites;
  for (const Id id : subject.analysis.timeline.operations) sites.insert(trace.operations[id].site);
  sites.erase(none);
  std::map<std::string, int> votes;
  for (const Id site : sites) {
    const std::vector<Frame>& frames = trace.sites[site].frames;
    const auto outermost = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame& frame) {
      return trace.sources.contains(frame.file);
    });
    if (outermost != frames.rend()) ++votes[outermost->file];
  }
  if (votes.empty()) return "";
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_near(const std::set<int>& lines, int line) {
  const auto near = lines.lower_bound(line - context_lines);
  return near != lines.end() && *near <= line + context_lines;
}

}  // namespace

Listing::Listing(const Subject& subject, int run)
    : trace_(subject.trace), run_(run), is_graded_(is_graded(subject)), main_(main_file(subject)) {
  open(main_);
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

Listing::File* Listing::earlier_version(const std::string& name, Listing& before) const {
  if (File* same = before.open(name)) return same;
  const auto is_gone = [&](const std::string& old) { return !trace_.sources.contains(old); };
  if (name == main_ && is_gone(before.main_)) return before.open(before.main_);
  for (auto& [old, file] : before.files_) {
    if (is_gone(old) && base_name(old) == base_name(name)) return &file;
  }
  return nullptr;
}

void Listing::mark_changes_since(Listing& before) {
  before.is_before_ = true;
  for (auto& [name, file] : files_) {
    File* old = earlier_version(name, before);
    if (old == nullptr || old->is_compared) continue;
    file.is_compared = old->is_compared = true;
    std::vector<int> matches = match_lines(old->lines, file.lines);
    matches.push_back(old->lines.size());  // the two ends
    int passed = 0;                        // old lines
    int gap = 1;                           // the line after the last that both have
    for (int line = 1; line <= std::ssize(matches); ++line) {
      if (matches[line - 1] < 0) {
        file.changed.insert(line);
        continue;
      }
      for (; passed < matches[line - 1]; ++passed) {
        old->changed.insert(passed + 1);
        file.removed[gap].push_back(old->lines[passed]);
      }
      ++passed;
      gap = line + 1;
    }
  }
}

Markup Listing::render_line(const std::string& name, const File& file, int line) const {
  const std::string& text = file.lines[line - 1];
  const char* change = !file.changed.contains(line) ? "" : is_before_ ? " removed" : " added";
  if (!file.active.contains(line)) {
    return Markup().add("<div class='line{}'><i>{}</i><code>{}</code></div>\n", change, line, text);
  }
  const auto finding = file.findings.find(line);
  return Markup().add(
      "<div class='line active {0}{1}' id='{2}'><button aria-label='Select line {3}'>{3}</button>"
      "<code>{4}</code></div>\n",
      finding == file.findings.end() ? "" : to_string(finding->second), change, anchor(name, line),
      line, text);
}

Markup Listing::render_file(const std::string& name, const File& file) const {
  std::set<int> wanted = file.active;
  wanted.insert(file.changed.begin(), file.changed.end());
  std::size_t removed = is_before_ ? file.changed.size() : 0;
  for (const auto& [line, lines] : file.removed) {
    wanted.insert(line);
    removed += lines.size();
  }
  const std::size_t added = is_before_ ? 0 : file.changed.size();
  std::vector<std::string> changes;
  if (added > 0) changes.push_back(count_of(added, "line") + " added");
  if (removed > 0) changes.push_back(count_of(removed, "line") + " removed");
  if (changes.empty() && file.is_compared) changes.emplace_back(is_before_ ? "" : "no change");

  Markup html;
  html.add("<h3 class=file>{} <small>{}</small></h3>\n", name, join(changes, ", "));
  const bool whole = file.lines.size() <= longest_whole_file || is_graded_;
  bool skipping = false;
  for (int line = 1; line <= std::ssize(file.lines) + 1; ++line) {
    if (const auto gone = file.removed.find(line); gone != file.removed.end()) {
      for (const std::string& text : gone->second) {
        html.add("<div class='line removed'><i></i><code>{}</code></div>\n", text);
      }
    }
    if (line > std::ssize(file.lines)) break;
    const bool shown = whole || is_near(wanted, line);
    if (shown) html.add("{}", render_line(name, file, line));
    if (!shown && !skipping) html.add("<div class=line><i>…</i></div>");
    skipping = !shown;
  }
  return html;
}

Markup Listing::render() const {
  std::map<std::size_t, Markup> in_order;
  for (const auto& [name, file] : files_) in_order[file.number] = render_file(name, file);
  Markup files;
  for (const auto& [number, html] : in_order) files.add("<div>{}</div>", html);
  if (files_.empty()) return files;
  return Markup().add("<div class='source card' data-run={}>{}</div>\n", run_, files);
}

}  // namespace overlab::report
