#include "app/staff/grading/reports.h"

#include "base/digest.h"
#include "judge/score/result_json.h"
#include "report/html.h"
#include "report/terminal.h"

namespace overlab::grading {
namespace {

/// Of what a report was made from, and of its files as they are now.
std::string stamp_of(const std::string& inputs, const fs::path& page) {
  return Digest().add(inputs).add(read_if_there(page)).add(read_if_there(text_beside(page))).str();
}

report::HtmlOptions options_for(const Reports::Content& content) {
  report::HtmlOptions options{.author = content.person.author()};
  for (const ManualItem& item : content.lab.rubric.manual) {
    if (content.writeups.contains(item.id)) options.writeup += content.writeups.at(item.id);
  }
  return options;
}

}  // namespace

fs::path text_beside(const fs::path& page) { return fs::path(page).replace_extension(".txt"); }

Reports::Reports(const Journal& journal, const Policy& policy)
    : journal_(journal), policy_{.backend = policy.backend, .machine = policy.machine} {}

std::string Reports::write(const Content& content, Judged& judged, bool even_if_the_same) const {
  const auto& [person, lab, result, writeups] = content;
  const fs::path name = Journal::place_of(person.id, lab.name) / "report.html";
  const fs::path page = journal_.dir() / name;
  const fs::path stamp = fs::path(page).replace_filename(".report");
  report::HtmlOptions options = options_for(content);
  const check::Checked* starter = starter_of(lab);
  const std::string inputs = Digest()
                                 .add(encode_result(result))
                                 .add(options.author)
                                 .add(options.writeup)
                                 .add(starter == nullptr ? "" : "starter")
                                 .str();
  if (!even_if_the_same && read_if_there(stamp) == stamp_of(inputs, page)) return name;

  if (!judged.checked) {
    std::optional<Trace> trace = journal_.load_trace(person.id, *judged.record);
    if (!trace) return "";
    judged.checked = check::rescore(lab, std::move(*trace), std::nullopt);
  }
  std::optional<report::Subject> before;
  if (starter != nullptr)
    options.before = &before.emplace(report::Subject{"starter", starter->trace, starter->analysis});
  const report::Subject subject{lab.name, judged.checked->trace, judged.checked->analysis, &result};
  write_file(page, report::render_html(subject, options));
  write_file(text_beside(page), report::render_terminal(subject, {.unicode = true}));
  write_file(stamp, stamp_of(inputs, page));
  return name;
}

const check::Checked* Reports::starter_of(const Lab& lab) const {
  if (lab.rubric.manual.empty()) return nullptr;
  const std::lock_guard lock(starters_mutex_);
  const auto [place, is_new] = starters_.try_emplace(lab.name);
  if (is_new) {
    const Judged judged =
        current_result(journal_, policy_, starter_owner, lab, {lab.starter(), lab.dir});
    std::optional<Trace> trace =
        judged.record ? journal_.load_trace(starter_owner, *judged.record) : std::nullopt;
    if (trace) place->second = check::rescore(lab, std::move(*trace), std::nullopt);
  }
  return place->second ? &*place->second : nullptr;
}

}  // namespace overlab::grading
