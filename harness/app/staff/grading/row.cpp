#include "app/staff/grading/row.h"

#include <algorithm>
#include <array>
#include <set>

namespace overlab::grading {

std::string_view to_string(Standing standing) {
  constexpr std::array names{"passed", "failed", "unjudged", "missing", "excused"};
  return names[static_cast<int>(standing)];
}

std::string Row::grade() const {
  return judged() ? sheet::format_number(score) : std::string(to_string(standing));
}

void Row::ask_for_a_look(const std::string& why) {
  if (why.empty()) return;
  notes.push_back(why);
  looks.push_back(why);
  needs_a_look = true;
}

std::optional<double> total_share(const Plan& plan, const Marks& marks) {
  if (std::ranges::none_of(marks.rows, &Row::judged)) return std::nullopt;
  double earned = 0;
  double weights = 0;
  for (std::size_t i = 0; i < marks.rows.size(); ++i) {
    const Row& row = marks.rows[i];
    if (row.standing == Standing::unjudged || !row.waiting.empty()) return std::nullopt;
    if (row.standing == Standing::excused) continue;
    const double weight = plan.assignment.labs[i].weight;
    if (row.judged() && row.max_score > 0) earned += weight * row.score / row.max_score;
    weights += weight;
  }
  if (weights == 0) return std::nullopt;
  return earned / weights;
}

std::vector<std::size_t> one_for_each_submission(const Plan& plan, const ClassMarks& marks,
                                                 std::size_t lab) {
  std::vector<std::size_t> people;
  std::set<const intake::Submission*> seen;
  std::set<fs::path> files_seen;  // each member of a Gradescope group has a submission of its files
  for (std::size_t p = 0; p < marks.size(); ++p) {
    const intake::Submission* submission = plan.people[p].submission;
    if (submission == nullptr || marks[p].rows[lab].standing == Standing::excused) continue;
    bool has_new_files = submission->files.empty();
    for (const intake::HandedFile& file : submission->files)
      has_new_files |= files_seen.insert(file.place).second;
    if (has_new_files && seen.insert(submission).second) people.push_back(p);
  }
  return people;
}

bool is_late(const Person& person) {
  return person.submission != nullptr &&
         (person.submission->late || (person.student != nullptr && person.student->late));
}

std::string name_and_id(const std::string& name, const std::string& id) {
  return name.empty() || id.ends_with(name) ? id : name + " (" + id + ')';
}

}  // namespace overlab::grading
