#include "batch/people.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.h"
#include "batch/sheet/names.h"

namespace overlab::batch {
namespace {

using intake::System;
using sheet::Roster;
using Students = std::vector<const sheet::Student*>;

std::string ids_of(const auto& pointers) {
  std::vector<std::string> ids;
  for (const auto* pointer : pointers) ids.push_back(pointer->id);
  return join(ids, " or ");
}

/// The roster's students that a submission could be from. With a doubt, it goes to none of them.
struct Match {
  Students students;
  std::string doubt;
};

Match among(Students students) {
  if (students.empty()) return {.doubt = "not on the roster"};
  std::string doubt;
  if (students.size() > 1) doubt = fmt::format("could be {} on the roster", ids_of(students));
  return {std::move(students), std::move(doubt)};
}

/// A Moodle number belongs to one assignment, and a Canvas ID to Canvas: where both sides have
/// such a number only it counts, and where one side has, it means nothing to the other.
bool only_the_number_counts(System system, const Roster& roster) {
  return (system == System::canvas && roster.kind == Roster::Kind::canvas) ||
         (system == System::moodle && roster.kind == Roster::Kind::moodle);
}

Students by_id(const intake::Submission& submission, const Roster& roster) {
  Students found = roster.with_key(submission.id);
  if (only_the_number_counts(submission.system, roster)) {
    std::erase_if(found,
                  [&](auto* student) { return student->id != sheet::id_key(submission.id); });
  } else if (submission.system == System::moodle ||
             (submission.system == System::canvas && roster.kind == Roster::Kind::moodle)) {
    found.clear();
  }
  return found;
}

/// Whether a part of either name is in the other, as with a nickname or a second surname.
bool names_agree(const std::string& one, const std::string& other) {
  const auto has_part_of = [](const std::string& whole, const std::string& name) {
    return std::ranges::any_of(split(name, ' '),
                               [key = sheet::name_key(whole)](const std::string& word) {
                                 const std::string part = sheet::name_key(word);
                                 return part.size() > 1 && contains(key, part);
                               });
  };
  return one.empty() || other.empty() || has_part_of(one, other) || has_part_of(other, one);
}

/// A student types their own id into Gradescope, and Canvas's need not be the roster's kind.
bool id_stands_alone(const intake::Submission& submission, const sheet::Student& student) {
  const std::string login = sheet::id_key(submission.email.substr(0, submission.email.find('@')));
  return submission.system != System::blackboard && !names_agree(submission.name, student.name) &&
         std::ranges::count(student.keys, login) == 0;
}

/// `ids_known` says that the roster has the kind of id that this submission's system gives.
Match match_of(const intake::Submission& submission, const Roster& roster, bool ids_known) {
  Students found = by_id(submission, roster);
  if (only_the_number_counts(submission.system, roster)) return among(found);
  if (submission.system == System::plain)
    return among(found.empty() ? roster.with_name(submission.id) : found);

  const Students by_email =
      submission.email.empty() ? Students() : roster.with_key(submission.email);
  const Students others = by_email.empty() ? roster.with_name(submission.name) : by_email;
  if (!found.empty()) {
    Students both = found;
    std::erase_if(both, [&](auto* student) { return std::ranges::count(others, student) == 0; });
    if (!both.empty()) return among(both);
    if (others.empty() && found.size() == 1 && id_stands_alone(submission, *found[0])) {
      return {found, fmt::format("has the id of {} on the roster, but the name {}", found[0]->name,
                                 submission.name)};
    }
    found.insert(found.end(), others.begin(), others.end());  // the id may be mistyped
    return among(found);
  }
  if (!by_email.empty() || others.size() != 1) return among(others);

  const auto is_address = [](const std::string& key) { return key.find('@') != key.npos; };
  const bool other_id =
      ids_known && submission.id != submission.email && submission.id != submission.name;
  const bool other_address =
      !submission.email.empty() && std::ranges::any_of(others[0]->keys, is_address);
  if (!other_id && !other_address) return {others};
  return {others, fmt::format("has the name of {} on the roster, but another {}", others[0]->id,
                              other_id ? "id" : "e-mail address")};
}

[[noreturn]] void refuse(const sheet::Override& entry, std::string_view why) {
  throw InputError(fmt::format("{}: {}", entry.place, why));
}

Students as_the_ta_says(const sheet::Override& entry, const Roster& roster) {
  if (to_lower(entry.value) == "none") return {};
  Students found = roster.with_key(entry.value);
  const auto other_id = [&](auto* student) {
    return sheet::id_key(student->id) != sheet::id_key(entry.value);
  };
  if (!std::ranges::all_of(found, other_id)) std::erase_if(found, other_id);
  if (found.empty()) found = roster.with_name(entry.value);
  if (found.size() == 1) return found;
  refuse(entry, found.empty()
                    ? fmt::format("{} has no student '{}'", roster.table.origin, entry.value)
                    : fmt::format("'{}' could be {}", entry.value, ids_of(found)));
}

void link_to_roster(std::vector<Person>& people, const Roster& roster,
                    const std::vector<sheet::Override>& overrides) {
  std::map<const Person*, Students> decided;
  for (const sheet::Override& entry : overrides) {
    if (entry.set != "roster") continue;
    const Students students = as_the_ta_says(entry, roster);
    const auto [place, is_new] =
        decided.emplace(&find_person(people, entry.student, entry.place), students);
    if (place->second != students)
      refuse(entry, "an earlier row gives this student another roster id");
  }

  std::map<const sheet::Student*, std::vector<Person*>> claims;
  std::map<const sheet::Student*, std::vector<Person*>> maybes;
  std::map<System, std::ptrdiff_t> lead;  // of the ids that the roster has over those it lacks
  for (const Person& person : people)
    lead[person.submission->system] += by_id(*person.submission, roster).empty() ? -1 : 1;
  for (Person& person : people) {
    const Match match = decided.contains(&person) ? Match{decided[&person]}
                                                  : match_of(*person.submission, roster,
                                                             lead[person.submission->system] >= 0);
    for (const sheet::Student* student : match.students)
      (match.doubt.empty() ? claims : maybes)[student].push_back(&person);
    person.doubt = match.doubt;
  }

  std::vector<Person> absent;
  std::set<std::string> taken;
  for (const Person& person : people) taken.insert(person.id);
  for (const sheet::Student& student : roster.students) {
    const std::vector<Person*>& claimants = claims[&student];
    if (claimants.size() == 1) {
      claimants[0]->student = &student;
      if (!student.name.empty()) claimants[0]->name = student.name;
      continue;
    }
    for (Person* person : claimants) {
      person->doubt = fmt::format("either {} could be {}'s (if all are, put them in one folder)",
                                  ids_of(claimants), student.name);
    }
    const std::vector<Person*>& suspects = claimants.empty() ? maybes[&student] : claimants;
    absent.push_back({.id = taken.contains(student.id) ? student.id + " (roster)" : student.id,
                      .name = student.name,
                      .student = &student,
                      .doubt = suspects.empty() ? "" : "may have handed in " + ids_of(suspects)});
  }
  people.insert(people.end(), absent.begin(), absent.end());
}

Points points_in(const sheet::Override& entry, double most) {
  const auto points = sheet::parse_number(entry.value);
  if (!points || *points < 0 || *points > most) {
    refuse(entry,
           fmt::format("{} takes a number from 0 to {:g}, not '{}'", entry.set, most, entry.value));
  }
  return {*points, entry.reason};
}

/// Null for a lab of the course that this batch does not grade.
const Lab* lab_in(const sheet::Override& entry, const Plan& plan) {
  if (entry.lab.empty() && plan.labs.size() == 1) return &plan.labs[0];
  if (entry.lab.empty()) refuse(entry, "this batch has several labs, so the row must name one");
  try {
    const auto found =
        std::ranges::find(plan.labs, plan.course.name_of(to_lower(entry.lab)).name, &Lab::name);
    return found == plan.labs.end() ? nullptr : &*found;
  } catch (const InputError& error) {
    refuse(entry, error.what());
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
    if (entry.reason.empty()) refuse(entry, "a changed grade needs a reason");
    decisions.score = points_in(entry, lab.rubric.points);
  } else {
    refuse(entry, fmt::format("for {} you can set {}, but not '{}'", lab.name, join(known, ", "),
                              entry.set));
  }
}

}  // namespace

std::vector<Person> match_people(const intake::Download& download, const Roster* roster,
                                 const std::vector<sheet::Override>& overrides) {
  std::vector<Person> people;
  for (const intake::Submission& submission : download.submissions) {
    people.push_back({.id = submission.id, .name = submission.name, .submission = &submission});
  }
  if (roster != nullptr) link_to_roster(people, *roster, overrides);
  std::ranges::sort(people, {}, &Person::id);
  return people;
}

Person& find_person(std::vector<Person>& people, const std::string& word,
                    const std::string& place) {
  const std::string key = sheet::id_key(word);
  const std::string name = sheet::name_key(word);
  const bool has_accents = name != sheet::squash(word);  // a Mac's folder names spell them apart
  const auto closeness = [&](const Person& person) {
    if (person.id == word) return 3;
    if (sheet::id_key(person.id) == key) return 2;
    const bool on_roster =
        person.student != nullptr && std::ranges::count(person.student->keys, key) > 0;
    const bool by_email = person.submission != nullptr && to_lower(person.submission->email) == key;
    const bool by_name = !name.empty() && (sheet::name_key(person.name) == name ||
                                           (has_accents && sheet::name_key(person.id) == name));
    return on_roster || by_email || by_name ? 1 : 0;
  };
  const int best = closeness(*std::ranges::max_element(people, {}, closeness));
  std::vector<Person*> found;
  std::vector<std::string> ids;
  for (Person& person : people) {
    ids.push_back(person.id);
    if (best > 0 && closeness(person) == best) found.push_back(&person);
  }
  if (found.size() == 1) return *found[0];
  if (!found.empty())
    throw InputError(fmt::format("{}: '{}' could be {}", place, word, ids_of(found)));
  throw InputError(fmt::format("{}: there is no student '{}'; the nearest is '{}'", place, word,
                               nearest(word, ids)));
}

void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan) {
  std::map<std::tuple<const Person*, const Lab*, std::string>, const sheet::Override*> seen;
  for (const sheet::Override& entry : overrides) {
    if (entry.set == "roster") continue;
    const Lab* lab = lab_in(entry, plan);
    if (lab == nullptr) {
      plan.other_labs_overrides.push_back(entry.place);
      continue;
    }
    Person& person = find_person(plan.people, entry.student, entry.place);
    const sheet::Override* first =
        seen.emplace(std::tuple(&person, lab, entry.set), &entry).first->second;
    if (first->value != entry.value) {
      refuse(entry, fmt::format("{} sets this to {} already; keep one of the two rows",
                                first->place, first->value));
    }
    decide(entry, *lab, person.decisions[lab->name]);
  }
}

}  // namespace overlab::batch
