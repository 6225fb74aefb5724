#include <algorithm>

#include "app/staff/grading/joins.h"
#include "app/staff/grading/outputs.h"
#include "app/staff/grading/reports.h"
#include "app/staff/intake/archive.h"
#include "base/controls.h"
#include "base/json.h"
#include "base/text.h"
#include "run/compile/notebook.h"

namespace overlab::grading {
namespace {

struct File {
  std::string name;
  std::string bytes;
};

std::vector<File> pages_of(const fs::path& out, const Plan& plan, const Marks& marks) {
  std::vector<File> pages;
  for (std::size_t l = 0; l < plan.labs.size(); ++l) {
    const std::string name = plan.labs.size() == 1 ? "feedback" : "feedback-" + plan.labs[l].name;
    pages.push_back({name + ".html", read_file(out / marks.rows[l].report)});
  }
  return pages;
}

std::string text_of(const fs::path& out, const Marks& marks) {
  const auto text = [&](const Row& row) { return read_file(text_beside(out / row.report)); };
  return join(marks.rows, '\n' + std::string(80, '=') + "\n\n", text);
}

std::string as_zip(const std::vector<File>& files) {
  const TempDir scratch;
  intake::ZipWriter zip(scratch.path() / "zip");
  for (const File& file : files) zip.add(file.name, file.bytes);
  zip.finish();
  return read_file(scratch.path() / "zip");
}

/// One raw cell, which no viewer renders or runs.
std::string as_notebook(const std::string& text) {
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("nbformat", 4).field("nbformat_minor", 0);
  out.key("metadata").begin_object().end_object();
  out.key("cells").begin_array().begin_object().field("cell_type", "raw");
  out.key("metadata").begin_object().end_object();
  out.key("source").begin_array();
  for (const std::string& line : split(text, '\n')) out.value(line + '\n');
  return out.end_array().end_object().end_array().end_object().str() + '\n';
}

/// Canvas hands a feedback file to the student under the name of their own, so there is one, and
/// it is of a kind that opens under that name.
File for_canvas(const std::string& shown_as, const fs::path& out, const Plan& plan,
                const Marks& marks) {
  if (to_lower(shown_as).ends_with(".zip"))
    return {"feedback.zip", as_zip(pages_of(out, plan, marks))};
  if (compile::is_notebook(shown_as)) return {"feedback.ipynb", as_notebook(text_of(out, marks))};
  return {"feedback.txt", text_of(out, marks)};
}

/// How many of a person's grades the TA has changed, each for a reason that the report shows.
std::size_t changes_for(const Person& person) {
  std::size_t changes = 0;
  for (const auto& [lab, decisions] : person.decisions)
    changes += decisions.adjustments.size() + (decisions.score || decisions.excused ? 1 : 0);
  return changes;
}

/// An excuse hides the report that the rest of a group needs.
std::pair<std::ptrdiff_t, std::size_t> privacy_of(const Person& person, const Marks& marks) {
  return {std::ranges::count(marks.rows, Standing::excused, &Row::standing), changes_for(person)};
}

/// For each submission, the person whose reports go back. All of a group sees them, so a member
/// with a change of their own, and its reason, is the last choice.
std::map<const intake::Submission*, std::size_t> recipients(const Plan& plan,
                                                            const ClassMarks& marks) {
  const auto privacy = [&](std::size_t p) { return privacy_of(plan.people[p], marks[p]); };
  std::map<const intake::Submission*, std::size_t> chosen;
  for (std::size_t p = 0; p < plan.people.size(); ++p) {
    for (const intake::Submission* upload : uploads_of(plan.people[p])) {
      std::size_t& best = chosen.emplace(upload, p).first->second;
      if (privacy(p) < privacy(best)) best = p;
    }
  }
  return chosen;
}

}  // namespace

void write_feedback(const fs::path& out, const Plan& plan, const ClassMarks& marks) {
  intake::ZipWriter zip(out / file::feedback);
  for (const auto& [upload, p] : recipients(plan, marks)) {
    const intake::Submission& submission = *upload;
    std::string prefix = without_controls(submission.feedback_prefix);
    std::ranges::replace(prefix, '\\', '_');  // Windows would take it for a folder
    const std::vector<File> files =
        submission.system == intake::System::canvas
            ? std::vector{for_canvas(submission.feedback_shown_as, out, plan, marks[p])}
            : pages_of(out, plan, marks[p]);
    for (const File& file : files) zip.add(prefix + file.name, file.bytes);
  }
  zip.finish();
}

}  // namespace overlab::grading
