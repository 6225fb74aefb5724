#include "app/staff/grading/handin.h"

#include <fmt/core.h>

#include "app/staff/intake/companions.h"
#include "app/staff/intake/rules.h"
#include "base/text.h"
#include "run/compile/sources.h"
#include "run/submitted/submitted.h"

namespace overlab::grading {
namespace {

void append(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

void add_solution(Handin& handin, const intake::Search& search) {
  const fs::path& root = search.work.root;
  handin.submission = {root / search.solution, root};
  if (search.lab.rubric.program) return;
  for (const compile::SourceFile& source :
       compile::read_sources(root / search.solution, search.lab.dir, root).files) {
    const char* use = source.shown == search.solution ? "the solution" : "included";
    handin.uses.push_back({source.shown, fmt::format("{} for {}", use, search.lab.name)});
    if (!source.mended.empty())
      handin.remarks.push_back(fmt::format("read past {} in {}", source.mended, source.shown));
  }
}

/// Settles the line with which the main file is checked.
void add_program(Handin& handin, const Lab& lab, const intake::ProgramLines& lines, bool is_new) {
  check::Submission& submission = handin.submission;
  const submitted::Found found = submitted::find(lab, {.solution = submission.solution,
                                                       .root = submission.root,
                                                       .program_line = lines.own,
                                                       .default_line = lines.everyones});
  if (found.failure) {
    handin.problem = found.failure->message;
    return;
  }
  submission.program_line = found.program_line;
  if (!found.program_line.empty()) handin.remarks.push_back("graded with " + found.program_line);
  for (const auto& [name, text] : found.files) {
    if (!is_new || found.other_programs.contains(name)) continue;
    const char* use = name == found.name ? "the solution" : "a part of the program";
    handin.uses.push_back({name, fmt::format("{} for {}", use, lab.name)});
  }
}

void add_earlier_solution(Handin& handin, const EarlierWork& earlier) {
  handin.submission = {earlier.root / earlier.solution, earlier.root};
  std::error_code lost;
  if (earlier.disputed) {
    handin.problem = "it is not in this download, and a join leaves open which earlier work counts";
  } else if (fs::file_size(handin.submission.solution, lost) == 0 || lost) {
    handin.problem = "it is not in this download, and the copy from an earlier one is damaged";
  } else {
    handin.doubts.emplace_back("not in this download, so what was handed in before counts");
  }
}

void add_answers(Handin& handin, const intake::Search& search, const Answers& earlier) {
  const intake::FoundAnswers found = intake::find_answers(search);
  for (const std::string& file : found.files)
    handin.uses.push_back({file, "answers for " + search.lab.name});
  append(handin.remarks, found.remarks);
  append(handin.doubts, found.doubts);
  if (!found.contradiction.empty()) handin.problem = found.contradiction;
  handin.submission.answers = found.files.empty() ? earlier : found.answers;
  if (found.files.empty() && !earlier.empty())
    handin.remarks.emplace_back("the answers are from an earlier download");
}

void add_writeup(Handin& handin, const intake::Search& search, const ManualItem& item,
                 const Writeups& earlier) {
  const intake::FoundWriteup found = intake::find_writeup(search, item);
  for (const std::string& file : found.files) {
    handin.uses.push_back({file, fmt::format("{} for {}", item.id, search.lab.name)});
    if (intake::original_stem(file) != intake::original_stem(item.file))
      handin.remarks.push_back(fmt::format("read {} as {}", file, item.file));
  }
  if (!found.perhaps.empty())
    handin.perhaps[item.id] = "in the download: " + join(found.perhaps, ", ");
  append(handin.documents, found.perhaps);
  if (!found.files.empty()) {
    handin.writeups[item.id] = found.text;
  } else if (earlier.contains(item.id)) {
    handin.writeups[item.id] = earlier.at(item.id);
    handin.remarks.push_back(item.file + " is from an earlier download");
  }
}

}  // namespace

Handin gather_handin(const Plan& plan, const Lab& lab, const intake::Unpacked& files,
                     const intake::Choice& choice, const intake::ProgramLines& lines,
                     const std::optional<EarlierWork>& earlier) {
  const bool is_new = choice.kind == intake::Choice::Kind::found;
  const EarlierWork before = earlier.value_or(EarlierWork());
  const intake::Search search{files, plan.course, plan.labs, lab,
                              is_new ? choice.file : before.solution};
  Handin handin;
  if (is_new) {
    add_solution(handin, search);
  } else {
    add_earlier_solution(handin, before);
  }
  if (!choice.remark.empty()) handin.remarks.push_back(choice.remark);
  if (lab.rubric.program && handin.problem.empty()) add_program(handin, lab, lines, is_new);
  add_answers(handin, search, before.answers);
  for (const ManualItem& item : lab.rubric.manual) {
    if (item.file.empty()) continue;
    add_writeup(handin, search, item, before.writeups);
    if (!is_new && !handin.writeups.contains(item.id))
      handin.perhaps.emplace(item.id, "in an earlier download");
  }
  return handin;
}

}  // namespace overlab::grading
