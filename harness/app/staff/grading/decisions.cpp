#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "app/staff/grading/people.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

Points points_in(const sheet::Override& entry, double most) {
  const auto points = sheet::parse_number(entry.value);
  if (!points || *points < 0 || *points > most) {
    entry.refuse(
        fmt::format("{} takes a number from 0 to {:g}, not '{}'", entry.set, most, entry.value));
  }
  return {*points, entry.reason};
}

/// Null for a lab of the course that this batch does not grade.
const Lab* lab_in(const sheet::Override& entry, const Plan& plan) {
  if (entry.lab.empty() && plan.labs.size() == 1) return &plan.labs[0];
  if (entry.lab.empty()) entry.refuse("this batch has several labs, so the row must name one");
  try {
    const auto found =
        std::ranges::find(plan.labs, plan.course.name_of(to_lower(entry.lab)).name, &Lab::name);
    return found == plan.labs.end() ? nullptr : &*found;
  } catch (const InputError& error) {
    entry.refuse(error.what());
  }
}

void decide(const sheet::Override& entry, const Lab& lab, Decisions& decisions) {
  std::vector<std::string> known{"file", "roster", "score"};
  for (const ManualItem& item : lab.rubric.manual) {
    known.push_back(item.id);
    if (to_lower(item.id) != entry.set) continue;
    decisions.manual[item.id] = points_in(entry, item.points);
    return;
  }
  if (entry.set == "file") {
    decisions.file = entry.value;
  } else if (entry.set == "score") {
    if (entry.reason.empty()) entry.refuse("a changed grade needs a reason");
    decisions.score = points_in(entry, lab.rubric.points);
  } else {
    entry.refuse(
        fmt::format("for {} you can set {}, but not '{}'", lab.name, join(known, ", "), entry.set));
  }
}

/// The first row that set each thing, by person, lab and what it sets.
using Applied =
    std::map<std::tuple<const Person*, const Lab*, std::string>, const sheet::Override*>;

/// Refuses two rows that say different things of one person.
void apply_row(const sheet::Override& entry, const Lab& lab, Person& person, Applied& applied) {
  const sheet::Override* first =
      applied.emplace(std::tuple(&person, &lab, entry.set), &entry).first->second;
  if (first->value != entry.value) {
    entry.refuse(fmt::format("{} sets this to {} already; keep one of the two rows", first->place,
                             first->value));
  }
  decide(entry, lab, person.decisions[lab.name]);
}

}  // namespace

void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan) {
  Applied for_students;
  Applied for_groups;
  for (const sheet::Override& entry : overrides) {
    if (entry.set == "roster") continue;
    const Lab* lab = lab_in(entry, plan);
    if (lab == nullptr) {
      plan.other_labs_overrides.push_back(entry.place);
      continue;
    }
    const std::vector<Person*> members = find_group(plan.people, entry.student, entry.place);
    if (members.empty())
      apply_row(entry, *lab, find_person(plan.people, entry.student, entry.place), for_students);
    for (Person* member : members) {
      if (!for_students.contains({member, lab, entry.set}))
        apply_row(entry, *lab, *member, for_groups);
    }
  }
}

}  // namespace overlab::grading
