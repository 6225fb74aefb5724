#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/staff/grading/alike.h"
#include "app/staff/grading/outputs.h"
#include "app/staff/grading/progress.h"
#include "app/staff/intake/rules.h"
#include "base/text.h"
#include "report/style.h"

namespace overlab::grading {
namespace {

using Lines = std::vector<std::string>;

/// What the rows come to.
struct Tally {
  std::map<Standing, std::size_t> standings;
  std::size_t ran = 0;
  std::size_t matched = 0;  ///< submissions, to the roster
  std::size_t late = 0;
  std::size_t needing_a_rerun = 0;
  std::size_t waiting = 0;
  std::size_t unused_sources = 0;
  std::set<std::string> simulated;  ///< labs
  Lines looks;
  /// For each kind of open question, a row of overrides.csv that would settle one.
  std::map<std::string, std::string> examples;
};

void suggest(Tally& tally, const sheet::Cells& row) {
  tally.examples.emplace(row[2], trim(sheet::csv_line(row)));
}

void count_person(Tally& tally, const Person& person, const Marks& marks) {
  const std::string who = name_and_id(person.name, person.id);
  tally.late += is_late(person);
  tally.matched += person.submission != nullptr && person.student != nullptr;
  tally.unused_sources += std::ranges::count_if(marks.files, [](const intake::FileNote& file) {
    return file.note == not_used && intake::extension_of(file.path) == ".cu";
  });
  if (!person.caution.empty()) tally.looks.push_back(fmt::format("{}: {}", who, person.caution));
  if (person.doubt.empty() || person.submission == nullptr) return;
  tally.looks.push_back(fmt::format("{}: {}, so not in {}", who, person.doubt, file::upload));
  suggest(tally, {person.id, "", "roster", "ID-OR-none", ""});
}

void count_row(Tally& tally, const Person& person, const std::string& lab, const Row& row) {
  ++tally.standings[row.standing];
  tally.ran += row.ran;
  tally.needing_a_rerun += row.needs_rerun;
  tally.waiting += row.waiting.size();
  if (row.backend == "sim") tally.simulated.insert(lab);
  if (!row.waiting.empty())
    suggest(tally, {person.called(), lab, row.waiting[0].item, "POINTS", "COMMENT"});
  if (!row.looks.empty()) {
    tally.looks.push_back(fmt::format("{}, {}: {}: {}", name_and_id(person.name, person.id), lab,
                                      to_string(row.standing), join(row.looks, "; ")));
  }
  if (row.may_take_other_arguments)
    suggest(tally, {person.called(), lab, "program", "-- ITS ARGUMENTS", ""});
  if (row.standing != Standing::unjudged || row.put_off) return;
  if (row.suggested_file.empty()) {
    suggest(tally, {person.called(), lab, "score", "POINTS", "REASON"});
  } else {
    suggest(tally, {person.called(), lab, "file", row.suggested_file, ""});
  }
}

Tally tally_of(const Plan& plan, const ClassMarks& marks) {
  Tally tally;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    count_person(tally, plan.people[p], marks[p]);
    for (std::size_t l = 0; l < plan.labs.size(); ++l)
      count_row(tally, plan.people[p], plan.labs[l].name, marks[p].rows[l]);
  }
  for (const intake::FileNote& stray : plan.download.strays) {
    if (stray.may_be_work)
      tally.looks.push_back(fmt::format("{}: not graded: {}", stray.path, stray.note));
  }
  return tally;
}

/// A class in a shape that was not recognised comes out as one student with many solutions.
bool may_be_a_class(const Plan& plan, const Tally& tally) {
  return plan.download.submissions.size() == 1 && tally.unused_sources > 0;
}

Lines warnings_of(const GradeRequest& request, const Plan& plan, const Journal& journal,
                  const Tally& tally) {
  Lines warnings = plan.gradebook ? plan.gradebook->warnings() : Lines();
  if (plan.roster && tally.matched == 0) {
    warnings.push_back(fmt::format(
        "None of the work matches {}, so {} has no new grade. Is that sheet another assignment's, "
        "or another course's?",
        request.roster, file::upload));
  }
  for (const std::string& input : plan.unread)
    warnings.push_back(fmt::format("Only ASCII was read, since {}.", sheet::not_utf8(input)));
  if (!plan.unknown_members.empty()) {
    warnings.push_back(fmt::format("In {}, but with no clear match on the roster: {}.",
                                   request.groups, join(plan.unknown_members, "; ")));
  }
  if (request.backend == "gpu" && !tally.simulated.empty()) {
    warnings.push_back(fmt::format("{} needs more GPUs than there are here, so it was simulated.",
                                   join({tally.simulated.begin(), tally.simulated.end()}, ", ")));
  }
  if (tally.needing_a_rerun > 0) {
    warnings.push_back(fmt::format(
        "A kind of round that a check makes now is missing from {}. What rests on it keeps its "
        "earlier verdict until you grade with --rerun.",
        count_of(tally.needing_a_rerun, "kept trace")));
  }
  if (may_be_a_class(plan, tally)) {
    warnings.push_back(fmt::format(
        "All of {} was read as the work of one student, {}. If it is a class, name the folder or "
        "archive that has a folder or a file for each student.",
        request.submissions, plan.download.submissions[0].id));
  }
  if (const Lines& unused = plan.other_labs_overrides; !unused.empty()) {
    warnings.push_back(
        fmt::format("Not applied, as the lab is not among those graded here: {}{}.", unused[0],
                    unused.size() > 1 ? " and " + count_of(unused.size() - 1, "more row") : ""));
  }
  const Lines kept = journal.students();
  std::set<std::string> gone(kept.begin(), kept.end());
  for (const Person& person : plan.people) {
    if (person.submission != nullptr) gone.erase(intake::file_name_for(person.id));
    if (!person.joint) continue;
    for (const Person& part : person.joint->parts) gone.erase(intake::file_name_for(part.id));
  }
  if (!gone.empty()) {
    warnings.push_back(
        fmt::format("This download leaves out {} graded here before, such as {}. Their results are "
                    "kept, but are in none of the files below.",
                    count_of(gone.size(), "student"), *gone.begin()));
  }
  return warnings;
}

class Text {
 public:
  void line(std::string_view start, std::string_view words) {
    const int indent = static_cast<int>(start.size());
    text_ += fmt::format("{}{}\n", start, report::wrap(words, indent, std::max(indent, 4), style_));
  }
  /// Not wrapped, so that it can be copied.
  void verbatim(std::string_view words) { text_ += report::printable(words, style_) + '\n'; }
  void list(std::string_view title, const Lines& items, std::size_t most) {
    if (items.empty()) return;
    text_ += fmt::format("\n{}\n", title);
    for (std::size_t i = 0; i < std::min(most, items.size()); ++i) line("  ", items[i]);
    if (items.size() > most)
      line("  ", fmt::format("and {} more, in {}", items.size() - most, file::page));
  }
  const std::string& str() const { return text_; }

 private:
  report::Style style_ = report::detect_style(STDOUT_FILENO);
  std::string text_;
};

/// The command that takes up what is open, for everyone, and redoes nothing else.
std::string command_to_repeat(const GradeRequest& request) {
  Lines dropped;
  if (!request.only.empty()) dropped.emplace_back("--only");
  if (request.rerun) dropped.emplace_back("--rerun");
  if (request.rescore) dropped.emplace_back("--rescore");
  return dropped.empty() ? "the same command"
                         : fmt::format("this, without {},", join(dropped, " and "));
}

void add_next_steps(Text& text, const GradeRequest& request, const Plan& plan, Tally& tally) {
  const auto path = [&](const char* name) { return (fs::path(request.out) / name).string(); };
  int steps = 0;
  const auto step = [&](const std::string& words) {
    text.line(fmt::format("  {}. ", ++steps), words);
  };
  text.verbatim("\nNext");
  step(fmt::format("Open {} to see how the class did.", path(file::page)));
  if (!tally.examples.empty()) {
    step(fmt::format("Settle what is open in {}, with rows like these:", path(file::overrides)));
    for (const auto& [set, row] : tally.examples) text.verbatim("       " + row);
  }
  if (const bool unjudged = tally.standings[Standing::unjudged] > 0;
      unjudged || !tally.examples.empty()) {
    step(fmt::format(
        "Run {} again{}.{}", command_to_repeat(request),
        unjudged ? ": it retries what is unjudged, and with --jobs 1 runs each alone" : "",
        unjudged || tally.waiting > 0 ? " Until then those grades are left out." : ""));
  }
  if (plan.gradebook) {
    step(fmt::format(
        "Upload {} (\"{}\", out of {}) and {}. If anyone has entered grades since {} was "
        "exported, first export it again and run this again.",
        path(file::upload), plan.gradebook->title(), sheet::format_number(plan.gradebook->points()),
        path(file::feedback), request.roster));
  } else {
    step(
        fmt::format("The grades are in {} and the reports in {}. Add --roster with your "
                    "gradebook's export to get a sheet to upload.",
                    path(file::grades), path(file::feedback)));
  }
}

}  // namespace

std::string summary(const GradeRequest& request, const Plan& plan, const Journal& journal,
                    const ClassMarks& marks, const Changes& changes, double seconds) {
  Tally tally = tally_of(plan, marks);
  Lines counts;
  for (const auto& [standing, count] : tally.standings)
    counts.push_back(fmt::format("{} {}", count, to_string(standing)));
  if (tally.late > 0) counts.push_back(fmt::format("{} late", tally.late));
  if (tally.waiting > 0) counts.push_back(fmt::format("{} waiting for your score", tally.waiting));

  Text text;
  for (const std::string& failure : common_failures(plan, marks)) {
    text.line("", failure);
    text.verbatim("");
  }
  text.line("", fmt::format("{}: {}, {}", plan.assignment.title, count_of(marks.size(), "student"),
                            request.backend == "gpu" ? "on the GPU" : "on the simulator"));
  text.line("  ", join(counts, ", "));
  const std::string work = request.slurm.wanted ? "through Slurm" : count_of(tally.ran, "run");
  text.line("  ", fmt::format("{}, in {}", request.rescore ? "rescored from the kept traces" : work,
                              format_duration(seconds)));

  if (changes.moves.empty() && (request.rescore || request.rerun))
    text.line("  ", "no grade moved");
  text.list("Grades that moved", changes.moves, changes.moves.size());
  if (plan.only != nullptr) {
    Lines grades;
    for (const Row& row : marks[plan.only - plan.people.data()].rows) {
      grades.push_back(
          fmt::format("{}: {} {}", plan.labs[grades.size()].name, row.grade(),
                      row.report.empty() ? "" : (journal.dir() / row.report).string()));
    }
    text.list("The student you asked for", grades, grades.size());
  }
  constexpr std::size_t most_listed = 25;
  text.list("Needs a look", tally.looks, most_listed);
  text.list("Identical submissions", identical_submissions(plan, marks), most_listed);
  text.list(request.replace_grades
                ? "Left as the gradebook has it"
                : "Left as the gradebook has it (--replace-grades puts overlab's in)",
            changes.gradebook.kept, most_listed);
  text.list("The upload changes", changes.gradebook.replaced, most_listed);
  const Lines warnings = warnings_of(request, plan, journal, tally);
  text.list("Before you upload", warnings, warnings.size());
  add_next_steps(text, request, plan, tally);
  return text.str();
}

}  // namespace overlab::grading
