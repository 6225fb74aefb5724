#include "app/student/workspace/programs.h"

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "run/submitted/tree.h"

namespace overlab::workspace {

std::optional<Lab> program_lab(const Course& course, const LabName& name) {
  if (!contains(read_if_there(course.dir() / "rubric" / (name.folder + ".yaml")), "program"))
    return std::nullopt;
  Lab lab = course.lab(name.folder);
  return lab.rubric.program ? std::optional(std::move(lab)) : std::nullopt;
}

const LabName* lab_marked_in(const fs::path& folder, const Course& course) {
  if (const LabName* lab = course.lab_of_folder(fs::canonical(folder))) return lab;
  submitted::Tree tree(folder, {});
  std::set<const LabName*> marked;
  for (const fs::path& file : tree.files_below(tree.folder())) {
    if (!submitted::is_source(file) || tree.text(file) == nullptr) continue;
    if (const std::string name = marked_lab(*tree.text(file)); !name.empty())
      marked.insert(course.find(name));
  }
  if (marked.empty()) return course.infer(folder / "solution.cu", "");
  return marked.size() == 1 ? *marked.begin() : nullptr;
}

submitted::Found program_of(const Target& target) {
  return submitted::find(target.lab,
                         {.solution = target.solution, .program_line = target.program_line});
}

fs::path papers_of(const Lab& lab, const fs::path& solution, const submitted::Found& found) {
  if (!fs::is_directory(solution)) return solution.parent_path();
  const fs::path beside = fs::path(found.name).parent_path();
  const auto is_there = [&](const ManualItem& item) { return is_file(beside / item.file); };
  const bool has_any =
      is_file(beside / answers_file) || std::ranges::any_of(lab.rubric.manual, is_there);
  return !found.main.empty() && has_any ? beside : solution;
}

std::string state_of(const submitted::Found& found, const fs::path& papers) {
  Digest state;
  state.add(found.failure ? found.failure->message : found.digest);
  for (const auto& [id, answer] : answers_beside(papers / "solution.cu").value_or(Answers()))
    state.add(id).add(answer);
  return state.str();
}

}  // namespace overlab::workspace
