#include "app/staff/grading/marker.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/staff/grading/changed_score.h"
#include "app/staff/grading/outputs.h"
#include "app/staff/grading/writeups.h"
#include "judge/score/score.h"

namespace overlab::grading {

/// One person's lab.
struct Marker::Work {
  const Person& person;
  const Lab& lab;
  const intake::Unpacked& files;
  const intake::Choice& choice;
  Decisions decisions;
};

namespace {

using Kind = intake::Choice::Kind;

std::map<std::string, std::string> files_named_for(const Person& person) {
  std::map<std::string, std::string> named;
  for (const auto& [lab, decisions] : person.decisions) {
    if (!decisions.file.empty()) named[lab] = decisions.file;
  }
  return named;
}

std::map<std::string, intake::ProgramLines> lines_for(const Person& person) {
  std::map<std::string, intake::ProgramLines> lines;
  for (const auto& [lab, decisions] : person.decisions) lines[lab] = decisions.program;
  return lines;
}

/// Somebody who is not in the download gets no grade at all, unless the TA has set one.
bool gets_a_grade(const Person& person) {
  return person.submission != nullptr || std::ranges::any_of(person.decisions, [](const auto& lab) {
           return lab.second.score.has_value();
         });
}

void note_use(Marks& marks, const intake::FileNote& use) {
  const auto found = std::ranges::find(marks.files, use.path, &intake::FileNote::path);
  if (found != marks.files.end()) found->note += (found->note.empty() ? "" : "; ") + use.note;
}

void note_the_other_files(Marks& marks, const Person& person, const intake::Unpacked& files) {
  for (intake::FileNote& file : marks.files) {
    if (file.note.empty()) file.note = not_used;
  }
  if (!files.refusal.empty()) {
    for (const intake::HandedFile& file : person.submission->files)
      marks.files.push_back({file.path, "refused with the rest"});
    marks.files.push_back({"(all)", "refused: " + files.refusal});
  }
  for (const intake::FileNote& file : files.unread)
    marks.files.push_back({file.path, "not read: " + file.note});
}

Row unjudged_row(const Lab& lab, const std::string& why) {
  Row row{.standing = Standing::unjudged, .max_score = lab.rubric.points};
  row.ask_for_a_look(why);
  return row;
}

std::string why_it_does_not_compile(const Finding& finding) {
  return fmt::format("does not compile: {}:{}: {}", finding.file, finding.line,
                     finding.help.empty() ? finding.message : finding.help);
}

Row row_of(const Result& result, const Lab& lab) {
  Row row = unjudged_row(lab, result.reason);
  if (result.status != Status::unjudged) {
    row = {.standing = result.status == Status::passed ? Standing::passed : Standing::failed,
           .score = result.score,
           .max_score = result.max_score};
  }
  row.backend = result.backend;
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::error || std::ranges::count(row.errors, finding.code) > 0)
      continue;
    row.errors.push_back(finding.code);
    row.needs_a_look |=
        category_of(finding.code) == Category::stopped;  // these cost every point, often for a slip
    if (finding.code == Code::compile_error) row.ask_for_a_look(why_it_does_not_compile(finding));
  }
  return row;
}

/// A student who chose their own arguments would otherwise get 0 unnoticed.
void doubt_arguments(Row& row, const Result& result, const Lab& lab) {
  if (!lab.rubric.program || lab.rubric.program->speed_case().arguments.empty()) return;
  row.may_take_other_arguments = row.standing == Standing::unjudged;
  const auto failure = std::ranges::find_if(result.findings, [](const Finding& finding) {
    return finding.severity == Severity::error &&
           (finding.code == Code::wrong_result || finding.code == Code::crash ||
            finding.code == Code::timeout);
  });
  const auto earns = [](const Mark& mark) { return mark.score > 0; };
  if (failure == result.findings.end() || std::ranges::any_of(result.criteria, earns)) return;
  row.may_take_other_arguments = true;
  row.ask_for_a_look(
      fmt::format("{}; if it takes other arguments, set `program`", failure->message));
}

void list_what_waits(Row& row, const Lab& lab, const Decisions& decisions, const Handin& handin) {
  for (const ManualItem& item : lab.rubric.manual) {
    if (item.points == 0 || decisions.manual.contains(item.id)) continue;
    std::string handed_in = item.file.empty() || handin.writeups.contains(item.id) ? "yes" : "no";
    if (handin.perhaps.contains(item.id)) {
      handed_in = "perhaps, " + handin.perhaps.at(item.id);
      row.ask_for_a_look(
          fmt::format("has no {}, unless it is {}", item.file, handin.perhaps.at(item.id)));
    }
    row.waiting.push_back({item.id, item.points, handed_in});
    row.notes.push_back(item.id + " waits for a score");
  }
}

}  // namespace

Marker::Marker(const Plan& plan, const Journal& journal, Policy policy, fs::path scratch)
    : plan_(plan),
      journal_(journal),
      policy_(std::move(policy)),
      scratch_(std::move(scratch)),
      reports_(journal, policy_) {}

Marks Marker::mark(const Person& person) const {
  std::optional<TempDir> scratch;
  intake::Unpacked files;
  std::vector<intake::Choice> choices(plan_.labs.size());
  if (person.submission != nullptr) {
    files = intake::unpack(*person.submission, scratch.emplace(scratch_).path());
    choices = intake::choose_solutions(files, plan_.course, plan_.labs, files_named_for(person),
                                       lines_for(person));
  }

  Marks marks;
  for (const std::string& path : files.files) marks.files.push_back({path, ""});
  for (std::size_t i = 0; i < plan_.labs.size(); ++i) {
    const auto decided = person.decisions.find(plan_.labs[i].name);
    const Decisions decisions = decided == person.decisions.end() ? Decisions{} : decided->second;
    marks.rows.push_back(mark_lab({person, plan_.labs[i], files, choices[i], decisions}, marks));
  }
  note_the_other_files(marks, person, files);
  if (std::ranges::count(marks.rows, Standing::excused, &Row::standing) == std::ssize(marks.rows))
    marks.rows[0].ask_for_a_look("no lab is left to give a grade, so excuse them in the gradebook");
  return marks;
}

Row Marker::mark_lab(const Work& work, Marks& marks) const {
  Row row;
  try {
    row = row_from_files(work, marks);
  } catch (const InputError&) {
    throw;
  } catch (const MachineError&) {
    throw;
  } catch (const std::exception& error) {  // one odd submission must not stop the class
    row =
        unjudged_row(work.lab, fmt::format("overlab failed on this submission: {}", error.what()));
  }
  const auto adds = [](const Adjustment& adjustment) { return adjustment.amount > 0; };
  if (row.standing == Standing::missing &&
      (!work.decisions.manual.empty() || std::ranges::any_of(work.decisions.adjustments, adds)))
    row.ask_for_a_look("your points do not count without a solution; set `score` instead");
  if (work.decisions.score && !work.decisions.excused)
    set_score(row, work.lab, *work.decisions.score);
  if (row.report.empty() && work.person.submission != nullptr) {
    row.report = Journal::place_of(work.person.id, work.lab.name) / "notice.html";
    write_file(journal_.dir() / row.report, notice_page(work.person, work.lab, row));
    write_file(text_beside(journal_.dir() / row.report), notice_text(work.lab, row));
  }
  return row;
}

Row Marker::row_from_files(const Work& work, Marks& marks) const {
  const intake::Choice& choice = work.choice;
  if (work.decisions.excused) {
    note_use(marks, {choice.file, "excused from " + work.lab.name});
    return {.standing = Standing::excused,
            .max_score = work.lab.rubric.points,
            .notes = {"excused: " + *work.decisions.excused}};
  }
  if (choice.kind == Kind::unclear) {
    Row row = unjudged_row(work.lab, choice.note);
    row.suggested_file = choice.file;
    return row;
  }
  std::optional<EarlierWork> earlier;
  if (gets_a_grade(work.person)) earlier = earlier_work(journal_, work.person, work.lab);
  if (choice.kind == Kind::missing && !earlier) {
    Row row{.max_score = work.lab.rubric.points};
    row.ask_for_a_look(choice.note);
    return row;
  }

  const Handin handin =
      gather_handin(plan_, work.lab, work.files, choice, work.decisions.program, earlier);
  for (const intake::FileNote& use : handin.uses) note_use(marks, use);
  Row row = handin.problem.empty() ? judge(work, handin) : unjudged_row(work.lab, handin.problem);
  if (choice.kind == Kind::found) row.ask_for_a_look(choice.note);
  for (const std::string& doubt : handin.doubts) row.ask_for_a_look(doubt);
  row.notes.insert(row.notes.end(), handin.remarks.begin(), handin.remarks.end());
  return row;
}

Row Marker::judge(const Work& work, const Handin& handin) const {
  const auto& [person, lab, files, choice, decisions] = work;
  const Policy policy = policy_for(person);
  std::vector<std::string> partners;
  if (person.joint) {
    for (const Person& part : person.joint->parts) partners.push_back(part.id);
  }
  Judged judged = current_result(journal_, policy, person.id, lab, handin.submission, partners);
  if (!judged.record) {
    Row row = unjudged_row(lab, judged.note);
    row.put_off = true;
    return row;
  }
  remember_work(journal_, person, lab, handin.writeups);

  Result result = judged.record->result;
  for (const auto& [item, given] : decisions.manual)
    award(result, item, given.points, given.reason);
  const std::vector<std::string> adjusted = adjust_score(result, decisions.adjustments);
  Row row = row_of(result, lab);
  row.notes.insert(row.notes.end(), adjusted.begin(), adjusted.end());
  row.sources = {judged.record->sources, journal_.sources_of(person.id, *judged.record),
                 result.solution};
  row.ran = judged.ran;
  row.needs_rerun = result.needs_rerun;
  row.worth_retrying = judged.worth_retrying;
  row.ask_for_a_look(judged.note);
  if (decisions.program.own.empty() && !decisions.score) doubt_arguments(row, result, lab);
  list_what_waits(row, lab, decisions, handin);

  if (decisions.score) set_score(result, lab, *decisions.score);
  row.report = reports_.write({person, lab, result, handin.writeups}, judged, policy.rescore);
  if (row.report.empty())
    row.ask_for_a_look("its kept trace is damaged, so it has no report until it is rerun");
  row.writeups = offer_writeups(journal_.dir(), row.report, handin, files.root);
  return row;
}

Policy Marker::policy_for(const Person& person) const {
  if (plan_.only == nullptr || plan_.only == &person) return policy_;
  return {.backend = policy_.backend};
}

}  // namespace overlab::grading
