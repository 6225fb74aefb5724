#include "app/staff/grading/people.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/staff/grading/joins.h"
#include "app/staff/grading/matching.h"
#include "app/staff/sheet/names.h"
#include "base/controls.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

using sheet::Roster;

/// "7 or 8".
std::string either_of(const auto& people) {
  return join(people, " or ", [](const auto* person) { return person->id; });
}

Students called(const std::string& word, const Roster& roster) {
  const Students found = roster.with_id(word);
  return found.empty() ? roster.with_name(word) : found;
}

/// One student, "none", or a group as "101+102".
Students as_the_ta_says(const sheet::Override& entry, const Roster& roster) {
  if (to_lower(entry.value) == "none") return {};
  const bool is_one = !called(entry.value, roster).empty();  // an address may have a plus sign
  Students students;
  for (const std::string& part : is_one ? std::vector{entry.value} : split(entry.value, '+')) {
    const std::string word(trim(part));
    const Students found = called(word, roster);
    if (found.empty())
      entry.refuse(fmt::format("{} has no student '{}'", roster.table.origin, word));
    if (found.size() > 1) entry.refuse(fmt::format("'{}' could be {}", word, either_of(found)));
    if (std::ranges::count(students, found[0]) == 0) students.push_back(found[0]);
  }
  return students;
}

/// `senders` and `matches` have one for each submission.
void apply_roster_rows(const std::vector<sheet::Override>& overrides, const Roster& roster,
                       std::vector<Person>& senders, std::vector<Match>& matches) {
  std::set<const Person*> decided;
  for (const sheet::Override& entry : overrides) {
    if (entry.set != "roster") continue;
    const Students students = as_the_ta_says(entry, roster);
    const Person& sender = find_person(senders, entry.student, entry.place);
    Match& match = matches[&sender - senders.data()];
    if (!decided.insert(&sender).second && match.students != students)
      entry.refuse("an earlier row gives this work another roster id; for a group, write ID+ID");
    match = {students};
    if (students.size() > 1) match.group = sender.name.empty() ? sender.id : sender.name;
  }
}

/// Gives each of the roster's students the one submission that is theirs, if there is just one.
class Linker {
 public:
  Linker(std::vector<Person>& senders, const std::vector<Match>& matches)
      : senders_(senders), matches_(matches) {
    for (std::size_t i = 0; i < senders.size(); ++i) {
      senders[i].doubt = matches[i].doubt;
      senders[i].caution = matches[i].caution;
      for (const sheet::Student* student : matches[i].students)
        (matches[i].doubt.empty() ? claims_ : maybes_)[student].push_back(&senders[i]);
    }
  }

  std::vector<Person> link(const Roster& roster) {
    for (const sheet::Student& student : roster.students) place(student);
    std::vector<Person> people;
    std::set<std::string> taken;
    for (const Person& sender : senders_) {
      if (shared_.contains(&sender)) continue;
      people.push_back(sender);
      taken.insert(sender.id);
    }
    for (Person& person : from_the_roster_) {
      if (taken.contains(person.id)) person.id += " (roster)";
      people.push_back(std::move(person));
    }
    return people;
  }

 private:
  void place(const sheet::Student& student) {
    Person person{.id = student.id, .name = student.name, .student = &student};
    const std::vector<Person*>& claimants = claims_[&student];
    if (claimants.size() == 1) {
      Person& sender = *claimants[0];
      person.group = matches_[&sender - senders_.data()].group;
      if (person.group.empty()) {
        sender.student = &student;
        if (!student.name.empty()) sender.name = student.name;
        return;
      }
      person.submission = sender.submission;
      person.joint = sender.joint;
      shared_.insert(&sender);
    } else {
      for (Person* sender : claimants) {
        sender->doubt = fmt::format("either {} could be {}'s (if all are, put them in one folder)",
                                    either_of(claimants), student.name);
      }
      const std::vector<Person*>& suspects = claimants.empty() ? maybes_[&student] : claimants;
      if (!suspects.empty()) person.doubt = "may have handed in " + either_of(suspects);
    }
    from_the_roster_.push_back(std::move(person));
  }

  std::vector<Person>& senders_;
  const std::vector<Match>& matches_;
  std::map<const sheet::Student*, std::vector<Person*>> claims_;
  std::map<const sheet::Student*, std::vector<Person*>> maybes_;
  std::set<const Person*> shared_;       ///< groups, whose members take their place
  std::vector<Person> from_the_roster_;  ///< those members, and whoever has no submission
};

/// With no roster, nothing says whether joined submissions are one student's, so each keeps a row.
std::vector<Person> people_without_a_roster(const std::vector<Person>& senders) {
  std::vector<Person> people;
  for (const Person& sender : senders) {
    if (!sender.joint) {
      people.push_back(sender);
      continue;
    }
    for (Person part : sender.joint->parts) {
      part.submission = sender.submission;
      part.group = sender.submission->id;
      part.joint = sender.joint;
      people.push_back(std::move(part));
    }
  }
  return people;
}

std::vector<Person> people_of(std::vector<Person> senders, const std::vector<Match>& matches,
                              const Roster* roster) {
  std::vector<Person> people =
      roster == nullptr ? people_without_a_roster(senders) : Linker(senders, matches).link(*roster);
  std::ranges::sort(people, {}, &Person::id);
  return people;
}

}  // namespace

std::vector<Person> match_people(const intake::Download& download, const Roster* roster,
                                 const std::vector<sheet::Override>& overrides,
                                 const std::vector<sheet::Override>& joins) {
  std::vector<Person> senders;
  for (const intake::Submission& submission : download.submissions) {
    senders.push_back({.id = submission.id, .name = submission.name, .submission = &submission});
  }
  std::vector<Match> matches(senders.size());
  if (roster != nullptr) {
    matches = match_to_roster(download, *roster);
    apply_roster_rows(overrides, *roster, senders, matches);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      if (matches[i].unread.empty()) continue;
      throw InputError("the work of {} can be matched only by name, and {}",
                       without_controls(senders[i].id), sheet::not_utf8(matches[i].unread));
    }
  }
  if (!joins.empty()) apply_joins(joins, people_of(senders, matches, roster), senders, matches);
  return people_of(senders, matches, roster);
}

Person& find_person(std::vector<Person>& people, const std::string& word,
                    const std::string& place) {
  const std::string key = sheet::id_key(word);
  const std::string name = sheet::name_key(word);
  const bool has_accents = name != squash(word);  // a Mac's folder names spell them apart
  const auto closeness = [&](const Person& person) {
    if (person.id == word || without_controls(person.id) == word) return 3;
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
  if (!found.empty()) throw InputError("{}: '{}' could be {}", place, word, either_of(found));
  throw InputError("{}: there is no student '{}'; the nearest is '{}'", place, word,
                   nearest(word, ids));
}

std::vector<Person*> find_group(std::vector<Person>& people, const std::string& word,
                                const std::string& place) {
  std::vector<Person*> members;
  for (Person& person : people) {
    if (person.group.empty()) continue;
    // Canvas's id is a member's, and stands for them.
    const intake::Submission& work = *person.submission;
    const bool by_id = work.system != intake::System::canvas && work.id == word;
    if (by_id || to_lower(person.group) == to_lower(word)) members.push_back(&person);
  }
  const auto namesake = std::ranges::find(people, word, &Person::id);
  if (members.empty() || namesake == people.end()) return members;
  if (members == std::vector{&*namesake}) return members;
  throw InputError(
      "{}: '{}' could be the group {} or a student. Write the group's name, or the student's name "
      "or address, or on Moodle their whole identifier",
      place, word, members[0]->group);
}

}  // namespace overlab::grading
