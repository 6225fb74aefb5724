#include "app/staff/grading/joins.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/staff/grading/people.h"
#include "app/staff/intake/rules.h"
#include "base/lists.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

/// Those whom rows have joined, directly or through others.
struct Party {
  std::set<const Person*> members;
  const sheet::Override* row = nullptr;  ///< the last of those rows
};

const Person& person_to_join(const sheet::Override& row, const std::string& word,
                             std::vector<Person>& people) {
  const std::vector<Person*> group = find_group(people, word, row.place);
  const Person& person = group.empty() ? find_person(people, word, row.place) : *group[0];
  if (!person.group.empty()) {
    row.refuse(fmt::format(
        "'{}' has the work of the group {}; to change its members, set `roster` to ID+ID", word,
        person.group));
  }
  return person;
}

std::vector<Party> parties_of(const std::vector<sheet::Override>& joins,
                              std::vector<Person>& people) {
  std::vector<Party> parties;
  for (const sheet::Override& row : joins) {
    const Person* one = &person_to_join(row, row.student, people);
    const Person* other = &person_to_join(row, row.value, people);
    if (one == other)
      row.refuse(fmt::format("'{}' and '{}' are both {}", row.student, row.value, one->id));
    const auto has_either = [&](const Party& party) {
      return party.members.contains(one) || party.members.contains(other);
    };
    Party joined{{one, other}, &row};
    for (const Party& party : those(parties, has_either))
      joined.members.insert(party.members.begin(), party.members.end());
    std::erase_if(parties, has_either);
    parties.push_back(std::move(joined));
  }
  return parties;
}

/// Each submission keeps a folder of its own, so that no file is compiled with another's header.
intake::Submission joined_submission(const std::vector<Person>& uploaders) {
  intake::Submission all = *uploaders[0].submission;
  if (uploaders.size() == 1) return all;
  all.files.clear();
  all.unread.clear();
  for (const Person& uploader : uploaders) {
    const intake::Submission& own = *uploader.submission;
    const std::string folder = "from " + intake::file_name_for(own.id) + '/';
    for (intake::HandedFile file : own.files) {
      file.path.insert(0, folder);
      file.upload.sender = own.id;
      all.files.push_back(std::move(file));
    }
    for (intake::FileNote note : own.unread) {
      note.path.insert(0, folder);
      all.unread.push_back(std::move(note));
    }
    all.late |= own.late;
    if (all.refusal.empty()) all.refusal = own.refusal;
  }
  return all;
}

/// The roster's students who get the grade. `matches` are those of the party's submissions.
Match joined_match(const Party& party, const std::vector<Match>& matches) {
  std::set<const sheet::Student*> owners;
  for (const Person* member : party.members) {
    if (member->student != nullptr) owners.insert(member->student);
  }
  for (const Match& match : matches) {
    if (match.doubt.empty()) owners.insert(match.students.begin(), match.students.end());
  }
  const auto is_owner = [&](const sheet::Student* student) { return owners.contains(student); };
  for (const Match& match : matches) {
    if (match.students.empty() || std::ranges::any_of(match.students, is_owner)) continue;
    party.row->refuse(
        fmt::format("one of these {}; first say whose it is, with a `roster` row", match.doubt));
  }
  if (owners.empty()) return matches[0];
  return {{owners.begin(), owners.end()}};
}

void join_party(const Party& party, std::vector<Person>& senders, std::vector<Match>& matches) {
  const auto joint = std::make_shared<Joint>();
  std::vector<Person> uploaders;
  std::vector<Match> theirs;
  for (const Person* member : party.members) {
    joint->parts.push_back(*member);
    if (member->submission == nullptr) continue;
    const auto sender = std::ranges::find(senders, member->submission, &Person::submission);
    const auto match = matches.begin() + (sender - senders.begin());
    uploaders.push_back(*member);
    theirs.push_back(*match);
    matches.erase(match);
    senders.erase(sender);
  }
  if (uploaders.empty()) return;

  joint->work = joined_submission(uploaders);
  joint->work.id = join(joint->parts, "+", &Person::id);
  Match match = joined_match(party, theirs);
  if (match.students.size() > 1) match.group = joint->work.id;
  // One student keeps the id that their results have.
  prefer(uploaders, [](const Person& uploader) { return uploader.student != nullptr; });
  prefer(uploaders, [&](const Person& uploader) {
    return !match.students.empty() && uploader.id == match.students[0]->id;
  });
  senders.push_back({.id = uploaders[0].id,
                     .name = uploaders[0].name,
                     .submission = &joint->work,
                     .joint = joint});
  matches.push_back(std::move(match));
}

}  // namespace

std::vector<sheet::Override> take_joins(std::vector<sheet::Override>& overrides,
                                        const std::vector<Lab>& labs) {
  const auto is_called_join = [](const ManualItem& item) { return to_lower(item.id) == "join"; };
  if (labs.size() == 1 && std::ranges::any_of(labs[0].rubric.manual, is_called_join)) return {};
  const auto is_join = [](const sheet::Override& row) {
    return row.set == "join" && row.lab.empty();
  };
  std::vector<sheet::Override> joins = those(overrides, is_join);
  std::erase_if(overrides, is_join);
  return joins;
}

void apply_joins(const std::vector<sheet::Override>& joins, std::vector<Person> people,
                 std::vector<Person>& senders, std::vector<Match>& matches) {
  for (const Party& party : parties_of(joins, people)) join_party(party, senders, matches);
}

std::vector<const intake::Submission*> uploads_of(const Person& person) {
  std::vector<const intake::Submission*> uploads{person.submission};
  if (person.joint) {
    uploads.clear();
    for (const Person& part : person.joint->parts) uploads.push_back(part.submission);
  }
  std::erase(uploads, nullptr);
  return uploads;
}

}  // namespace overlab::grading
