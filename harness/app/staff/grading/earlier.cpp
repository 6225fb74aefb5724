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

  bool operator==(const HandedIn&) const = default;
};

void json_fields(auto& io, HandedIn& kept) {
  io.field("sender", kept.sender).field("name", kept.name).field("writeups", kept.writeups);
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

}  // namespace

std::optional<EarlierWork> earlier_work(const Journal& journal, const Person& person,
                                        const Lab& lab) {
  const std::optional<Record> record = journal.load(person.id, lab.name);
  const auto kept = json::load_if_whole<HandedIn>(place_of(journal, person, lab));
  if (!record || !is_theirs(kept, person)) return std::nullopt;
  EarlierWork work{journal.sources_of(person.id, *record), record->result.solution};
  for (const Mark& question : record->result.questions) {
    if (!question.answer.empty()) work.answers[question.id] = question.answer;
  }
  if (kept) work.writeups = kept->writeups;
  return work;
}

void remember_work(const Journal& journal, const Person& person, const Lab& lab,
                   const Writeups& writeups) {
  if (person.submission == nullptr) return;
  const fs::path path = place_of(journal, person, lab);
  const HandedIn now{person.submission->name, person.name, writeups};
  if (json::load_if_whole<HandedIn>(path) != now) json::save(path, now);
}

}  // namespace overlab::grading
