#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "app/staff/grading/people.h"
#include "base/spelling.h"
#include "base/text.h"
#include "run/submitted/submitted.h"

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

/// "5" or "10%". The word `add` or `deduct` gives the sign, so the value has none.
Adjustment adjustment_in(const sheet::Override& entry, const Lab& lab) {
  std::string value = narrow(entry.value);
  const bool percent = value.ends_with('%');
  if (percent) value.pop_back();
  const auto amount = sheet::parse_number(trim(value));
  if (!amount || *amount < 0 || *amount > (percent ? 100 : lab.rubric.points)) {
    entry.refuse(
        fmt::format("{} takes points from 0 to {:g}, or a percentage such as 10%, not '{}'",
                    entry.set, lab.rubric.points, entry.value));
  }
  return {entry.set == "add" ? *amount : -*amount, percent, entry.reason};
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

const ManualItem* item_in(const sheet::Override& entry, const Lab& lab) {
  const auto found = std::ranges::find_if(
      lab.rubric.manual, [&](const ManualItem& item) { return to_lower(item.id) == entry.set; });
  return found == lab.rubric.manual.end() ? nullptr : &*found;
}

bool adjusts(const sheet::Override& entry, const Lab& lab) {
  return item_in(entry, lab) == nullptr && (entry.set == "add" || entry.set == "deduct");
}

bool excuses(const sheet::Override& entry, const Lab& lab) {
  return item_in(entry, lab) == nullptr && entry.set == "excuse" && to_lower(entry.value) == "yes";
}

bool changes_the_grade(const sheet::Override& entry, const Lab& lab) {
  return adjusts(entry, lab) || excuses(entry, lab) ||
         (item_in(entry, lab) == nullptr && entry.set == "score");
}

/// In place of a student.
constexpr std::string_view whole_class = "*";

/// A spreadsheet takes what starts with a dash for a formula, so an apostrophe may come first.
std::string line_in_row(const sheet::Override& entry, const Lab& lab) {
  if (!lab.rubric.program) entry.refuse(lab.name + " takes no whole program; set `file` instead");
  const std::string line = entry.value.substr(entry.value.starts_with("'-") ? 1 : 0);
  try {
    submitted::check_line(lab, line);
  } catch (const InputError& error) {
    entry.refuse(error.what());
  }
  return line;
}

void decide(const sheet::Override& entry, const Lab& lab, Decisions& decisions) {
  if (changes_the_grade(entry, lab) && entry.reason.empty())
    entry.refuse("a changed grade needs a reason");
  if (const ManualItem* item = item_in(entry, lab)) {
    decisions.manual[item->id] = points_in(entry, item->points);
  } else if (entry.set == "file") {
    decisions.file = entry.value;
  } else if (entry.set == "program") {
    (entry.student == whole_class ? decisions.program.everyones : decisions.program.own) =
        line_in_row(entry, lab);
  } else if (entry.set == "score") {
    decisions.score = points_in(entry, lab.rubric.points);
  } else if (adjusts(entry, lab)) {
    decisions.adjustments.push_back(adjustment_in(entry, lab));
  } else if (excuses(entry, lab)) {
    decisions.excused = entry.reason;
  } else if (entry.set == "excuse") {
    if (to_lower(entry.value) != "no")
      entry.refuse(fmt::format("excuse takes the value yes or no, not '{}'", entry.value));
    decisions.excused.reset();  // the group's row may have come first
  } else if (entry.set == "join") {
    entry.refuse("a join is for all the labs, so leave `lab` empty");
  } else {
    std::vector<std::string> known{"file", "roster", "join", "score", "add", "deduct", "excuse"};
    if (lab.rubric.program) known.emplace_back("program");
    for (const ManualItem& manual : lab.rubric.manual) known.push_back(manual.id);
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

/// The rows that change one person's grade for one lab.
class GradeRows {
 public:
  /// Refuses a row that could be meant either on top of an earlier one or in its place.
  void add(const sheet::Override& entry, const Lab& lab, bool for_a_group) {
    if (!changes_the_grade(entry, lab)) return;
    for (const auto& [other, others_for_a_group] : rows_) {
      const bool same = entry.set == other->set;
      if (same && adjusts(entry, lab)) {
        entry.refuse(
            fmt::format("{} has a row of `{}` for this student too; write one, with the sum",
                        other->place, entry.set));
      }
      const bool member_is_excused =
          for_a_group != others_for_a_group && excuses(for_a_group ? *other : entry, lab);
      if (same || member_is_excused || (adjusts(entry, lab) && adjusts(*other, lab))) continue;
      entry.refuse(fmt::format("`{}` does not go with the `{}` of {}; keep one of the two rows",
                               entry.set, other->set, other->place));
    }
    rows_.emplace_back(&entry, for_a_group);
  }

 private:
  std::vector<std::pair<const sheet::Override*, bool>> rows_;
};

}  // namespace

void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan) {
  Applied for_students;
  Applied for_groups;
  Applied for_everyone;
  std::map<std::pair<const Person*, const Lab*>, GradeRows> grade_rows;
  for (const sheet::Override& entry : overrides) {
    if (entry.set == "roster") continue;
    const Lab* lab = lab_in(entry, plan);
    if (lab == nullptr) {
      plan.other_labs_overrides.push_back(entry.place);
      continue;
    }
    if (entry.student == whole_class) {
      if (entry.set != "program") entry.refuse("only `program` can be set for everyone");
      for (Person& person : plan.people) apply_row(entry, *lab, person, for_everyone);
      continue;
    }
    const std::vector<Person*> members = find_group(plan.people, entry.student, entry.place);
    if (members.empty()) {
      Person& person = find_person(plan.people, entry.student, entry.place);
      grade_rows[{&person, lab}].add(entry, *lab, false);
      apply_row(entry, *lab, person, for_students);
    }
    for (Person* member : members) {
      grade_rows[{member, lab}].add(entry, *lab, true);
      if (!for_students.contains({member, lab, entry.set}))
        apply_row(entry, *lab, *member, for_groups);
    }
  }
}

}  // namespace overlab::grading
