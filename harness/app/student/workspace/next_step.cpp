#include <fmt/core.h>

#include <algorithm>

#include "app/student/workspace/programs.h"
#include "app/student/workspace/progress.h"
#include "app/student/workspace/target.h"
#include "base/text.h"
#include "judge/course/written_work.h"
#include "run/compile/sources.h"
#include "run/submitted/line.h"

namespace overlab::workspace {
namespace {

std::string after_a_miss(const Target& target, const Result& result) {
  const auto error = std::ranges::find(result.findings, Severity::error, &Finding::severity);
  if (error == result.findings.end()) {
    return fmt::format("Next: the code is done. The other points are for {}.\n",
                       target.papers / answers_file);
  }
  if (error->code == Code::compile_error) return "";
  const bool of_this_lab = error->code == Code::wrong_technique;
  const std::string explain = fmt::format("overlab explain {}{}", to_string(error->code),
                                          of_this_lab ? fmt::format(" {}", target.lab.number) : "");
  const std::string hint = fmt::format("overlab hint {}", target.lab.number);
  std::string text = fmt::format(
      "Stuck? {:<36}{}\n", explain,
      of_this_lab ? "says what this lab asks for" : "shows a wrong and a right example");
  if (!target.lab.rubric.hints.empty())
    text += fmt::format("       {:<36}gives this lab's next hint\n", hint);
  return text;
}

std::string after_a_pass(const Target& target, const Result& result) {
  const Workspace workspace{.root = target.workspace};
  std::string text;
  if (std::ranges::any_of(result.questions, [](const Mark& mark) { return mark.answer.empty(); })) {
    text = fmt::format("Questions are waiting in {}.\n", target.papers / answers_file);
  }

  std::vector<Standing> open = standings(workspace, target.course);
  std::erase_if(open,
                [&](const Standing& s) { return s.passed() || s.lab.number == target.lab.number; });
  if (open.empty())
    return text + "Every lab here has passed. `overlab pack` writes the file to hand in.\n";

  const auto later = std::ranges::find_if(
      open, [&](const Standing& s) { return s.lab.number > target.lab.number; });
  const LabName& next = (later != open.end() ? *later : open.front()).lab;
  const fs::path folder = workspace.solution(next).parent_path();
  text += fmt::format("Next: lab {}, {}.\n", next.number, next.name);
  // Inside a lab's folder, a bare `overlab check` would go on checking that lab.
  if (folder.native().starts_with(".."))
    return text + fmt::format("      cd {} and read README.md\n", folder);
  return text + fmt::format("      Read {}\n", folder / "README.md");
}

}  // namespace

std::vector<std::string> reading_notes(const Target& target) {
  std::vector<std::string> sentences;
  std::vector<compile::SourceFile> files;
  if (!target.lab.rubric.program) {
    files = compile::read_sources(target.solution, target.lab.dir).files;
  } else if (const submitted::Found found = program_of(target); !found.note.empty()) {
    sentences.push_back(
        fmt::format("overlab {}. A comment `// {}` in another file chooses that one", found.note,
                    submitted::line_mark));
  }
  for (const compile::SourceFile& file : files) {
    if (file.mended.empty()) continue;
    sentences.push_back(fmt::format(
        "{} has {}, as pasted code does. overlab reads past that, but nvcc by itself may not",
        file.shown, file.mended));
  }
  const std::vector<Question>& questions = target.lab.rubric.questions;
  if (questions.empty()) return sentences;
  const MatchedAnswers matched = match_answers(
      answers_beside(target.papers / "solution.cu").value_or(Answers()), target.lab.rubric);
  for (const auto& [key, id] : matched.respelled)
    sentences.push_back(
        fmt::format("{} answers '{}', which is read as '{}'", answers_file, key, id));
  for (const std::string& key : matched.strays) {
    sentences.push_back(fmt::format("{} answers '{}', which is not asked; the questions are {}",
                                    answers_file, key, join(questions, ", ", &Question::id)));
  }
  return sentences;
}

std::string next_step(const Target& target, const Result& result) {
  if (result.status == Status::failed) return after_a_miss(target, result);
  return result.status == Status::passed && !target.workspace.empty() ? after_a_pass(target, result)
                                                                      : "";
}

}  // namespace overlab::workspace
