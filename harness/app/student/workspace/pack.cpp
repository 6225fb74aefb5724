#include "app/student/workspace/pack.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/student/workspace/programs.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/layout.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "judge/course/written_work.h"
#include "run/compile/sources.h"

namespace overlab::workspace {
namespace {

std::string encode_answers(const Answers& answers) {
  std::string text;
  for (const auto& [id, answer] : answers) {
    // A JSON string is a YAML string too.
    text += fmt::format("{}: {}\n", id, json::Writer().value(answer).str());
  }
  return text;
}

bool holds_writing(const fs::path& file, const Lab& lab, const ManualItem& item) {
  return fs::is_regular_file(file) && is_written(decode_text(read_file(file)), lab, item);
}

}  // namespace

bool has_written_work(const Lab& lab, const fs::path& solution) {
  const auto is_begun = [&](const ManualItem& item) {
    return !item.file.empty() && holds_writing(solution.parent_path() / item.file, lab, item);
  };
  return !answers_beside(solution).value_or(Answers()).empty() ||
         std::ranges::any_of(lab.rubric.manual, is_begun);
}

fs::path Pack::add_program(const Target& target) {
  const submitted::Found found = program_of(target);
  if (found.failure)
    throw InputError("{}: {}; {}", target.lab.name, found.failure->message, found.failure->help);
  const auto whole = [](const std::string& name) { return fs::absolute(name).lexically_normal(); };
  fs::path top = whole(found.name).parent_path();
  for (const auto& [name, text] : found.files) {
    while (!sandbox::holds(top, whole(name))) top = top.parent_path();
  }
  const auto place_of = [&](const std::string& name) {
    return target.lab.folder / whole(name).lexically_relative(top);
  };
  for (const auto& [name, text] : found.files) {
    if (!found.other_programs.contains(name)) files_[place_of(name)] = text;
  }
  solutions_.emplace_back(target.lab.name, place_of(found.name));
  return place_of(found.name).parent_path();
}

fs::path Pack::add_solution(const Target& target, std::vector<std::string>& reminders) {
  const compile::Sources sources = compile::read_sources(target.solution, target.lab.dir);

  // An include may climb out of the lab's folder, but not out of the zip.
  fs::path folder = target.lab.folder;
  for (const compile::SourceFile& file : sources.files) {
    while (*(folder / file.staged).lexically_normal().begin() == "..") folder = "work" / folder;
  }
  for (const compile::SourceFile& file : sources.files) {
    if (fs::path(file.staged).is_absolute()) {
      reminders.push_back(
          fmt::format("{} is included by its full path, which the grader does not have; "
                      "copy it beside the solution",
                      file.staged));
    } else {
      files_[(folder / file.staged).lexically_normal()] = file.text;
    }
  }
  solutions_.emplace_back(target.lab.name, folder / sources.main().staged);
  return folder;
}

std::vector<std::string> Pack::add(const Target& target) {
  std::vector<std::string> reminders = reading_notes(target);
  const fs::path folder =
      target.lab.rubric.program ? add_program(target) : add_solution(target, reminders);
  const Answers answers = target.answers().value_or(Answers());
  const std::vector<Question>& questions = target.lab.rubric.questions;
  if (!answers.empty()) files_[folder / answers_file] = encode_answers(answers);
  if (answers.size() < questions.size()) {
    reminders.push_back(fmt::format("{} not answered in {}",
                                    count_of(questions.size() - answers.size(), "question"),
                                    answers_file));
  }

  for (const ManualItem& item : target.lab.rubric.manual) {
    if (item.file.empty()) continue;
    const fs::path file = (target.papers / item.file).lexically_normal();
    if (!fs::is_regular_file(file)) {
      reminders.push_back(
          fmt::format("there is no {}, which is worth {:g} points", file, item.points));
      continue;
    }
    files_[folder / item.file] = read_file(file);
    if (!holds_writing(file, target.lab, item)) {
      reminders.push_back(
          fmt::format("{} is not written yet, and is worth {:g} points", file, item.points));
    }
  }
  return reminders;
}

std::map<std::string, std::string> Pack::files() const {
  json::Writer out(json::Writer::Style::indented);
  out.begin_object().field("overlab_pack", 1).field("version", layout::version());
  out.field("assignment", assignment_.empty() ? std::nullopt : std::optional(assignment_));
  out.key("labs").begin_array();
  for (const auto& [lab, file] : solutions_)
    out.begin_object().field("lab", lab).field("solution", file).end_object();
  std::map<std::string, std::string> files = files_;
  files["overlab-pack.json"] = out.end_array().end_object().str() + '\n';
  return files;
}

}  // namespace overlab::workspace
