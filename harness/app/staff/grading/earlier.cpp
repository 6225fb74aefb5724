#include "app/staff/grading/earlier.h"

#include "app/staff/sheet/names.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

/// Beside a result: whose it is, and the write-ups, which no trace holds.
struct HandedIn {
  std::string sender;  ///< as the download has it
  std::string name;    ///< as the roster does
  Writeups writeups;
  std::string joined;  ///< whose work it was, if a `join` row made it several people's

  bool operator==(const HandedIn&) const = default;
};

void json_fields(auto& io, HandedIn& kept) {
  io.field("sender", kept.sender).field("name", kept.name).field("writeups", kept.writeups);
  io.field_if(!kept.joined.empty(), "joined", kept.joined);
}

fs::path place_of(const Journal& journal, const Person& person, const Lab& lab) {
  return journal.dir() / Journal::place_of(person.id, lab.name) / "handed-in.json";
}

/// An id need not stay one person's: Moodle gives one number to a group and to a participant, and
/// to others in another section.
bool is_theirs(const std::optional<HandedIn>& kept, const Person& person) {
  const intake::Submission* submission = person.submission;
  const auto same = [](const std::string& then, const std::string& now) {
    return then == valid_utf8(now) ||
           (has_unread(then) != has_unread(now) && sheet::may_be_same_unread(then, now));
  };
  if (submission == nullptr) return kept && person.doubt.empty() && same(kept->name, person.name);
  if (person.group.empty() && (!kept || submission->system != intake::System::moodle)) return true;
  return kept && same(kept->sender, submission->name);
}

std::string joined_as(const Person& person) { return person.joint ? person.joint->work.id : ""; }

EarlierWork work_in(const Journal& journal, const std::string& student, const Record& record,
                    const std::optional<HandedIn>& kept) {
  EarlierWork work{journal.sources_of(student, record), record.result.solution};
  for (const Mark& question : record.result.questions) {
    if (!question.answer.empty()) work.answers[question.id] = question.answer;
  }
  if (kept) work.writeups = kept->writeups;
  return work;
}

}  // namespace

std::optional<EarlierWork> earlier_work(const Journal& journal, const Person& person,
                                        const Lab& lab) {
  // Each may have results from before they were joined. Those from since then come first.
  std::vector<Person> owners{person};
  if (person.joint)
    owners.insert(owners.end(), person.joint->parts.begin(), person.joint->parts.end());
  std::optional<EarlierWork> all;
  std::string sources;
  for (const Person& owner : owners) {
    const auto kept = json::load_if_whole<HandedIn>(place_of(journal, owner, lab));
    const std::optional<Record> record = journal.load(owner.id, lab.name);
    if (!record) continue;
    EarlierWork work = work_in(journal, owner.id, *record, kept);
    const bool was_joined = kept && !kept->joined.empty();
    if (was_joined && kept->joined == joined_as(person)) return work;
    if (was_joined) {
      work = {.disputed = true};  // it may be the work of one who is no longer a partner
    } else if (owner.joint || !is_theirs(kept, owner)) {
      continue;
    }
    if (all) {
      all->disputed |= work.disputed || record->sources != sources;
      all->answers.merge(work.answers);
      all->writeups.merge(work.writeups);
    } else {
      all = std::move(work);
      sources = record->sources;
    }
  }
  return all;
}

void remember_work(const Journal& journal, const Person& person, const Lab& lab,
                   const Writeups& writeups) {
  if (person.submission == nullptr) return;
  const fs::path path = place_of(journal, person, lab);
  const HandedIn now{person.submission->name, person.name, writeups, joined_as(person)};
  if (json::load_if_whole<HandedIn>(path) != now) json::save(path, now);
}

}  // namespace overlab::grading
