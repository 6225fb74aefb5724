#include "app/staff/grading/matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "app/staff/sheet/groups.h"
#include "app/staff/sheet/moodle.h"
#include "app/staff/sheet/names.h"
#include "base/encoding.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

using intake::Submission;
using intake::System;
using sheet::Roster;

Match among(Students students) {
  if (students.empty()) return {.doubt = "not on the roster"};
  std::string doubt;
  if (students.size() > 1)
    doubt = fmt::format("could be {} on the roster", join(students, " or ", &sheet::Student::id));
  return {std::move(students), std::move(doubt)};
}

/// A student types their own id into Gradescope, and Canvas's need not be the roster's kind.
bool id_stands_alone(const Submission& submission, const sheet::Student& student) {
  const std::string login = sheet::id_key(submission.email.substr(0, submission.email.find('@')));
  return submission.system != System::blackboard &&
         !sheet::names_agree(submission.name, student.name) &&
         std::ranges::count(student.keys, login) == 0;
}

class Matcher {
 public:
  Matcher(const intake::Download& download, const Roster& roster) : roster_(roster) {
    for (const Submission& submission : download.submissions) {
      id_lead_[submission.system] += by_id(submission).empty() ? -1 : 1;
      if (submission.system == System::moodle) moodle_names_.push_back(submission.name);
    }
  }

  Match match(const Submission& submission) const {
    if (is_the_rosters_system(submission.system))
      return submission.system == System::moodle ? on_worksheet(submission) : on_canvas(submission);
    Match alone = as_one_student(submission);
    if (alone.doubt.empty() || submission.system == System::gradescope) return alone;
    return as_a_group(submission).value_or(alone);
  }

 private:
  /// A Moodle number belongs to one assignment, and a Canvas ID to Canvas: such a number means
  /// nothing to another kind of roster.
  bool is_the_rosters_system(System system) const {
    return (system == System::canvas && roster_.kind == Roster::Kind::canvas) ||
           (system == System::moodle && roster_.kind == Roster::Kind::moodle);
  }

  /// Only `name` could match, and it or the names in `sheet` are not UTF-8.
  static Match needs_encoding(const std::string& name, const std::string& sheet) {
    return {.doubt = "not read", .unread = has_unread(name) ? "its name in the download" : sheet};
  }

  Students by_id(const Submission& submission) const {
    Students found = roster_.with_key(submission.own_id());
    if (is_the_rosters_system(submission.system)) {
      const std::string key = sheet::id_key(submission.own_id());
      std::erase_if(found, [&](auto* student) { return student->id != key; });
    } else if (submission.system == System::moodle ||
               (submission.system == System::canvas && roster_.kind == Roster::Kind::moodle)) {
      found.clear();
    }
    return found;
  }

  /// Canvas gives a group's files its name and one member's id; the others give only the name.
  std::optional<Match> as_a_group(const Submission& submission) const {
    const std::string& name = submission.name.empty() ? submission.id : submission.name;
    std::vector<sheet::Group> groups = sheet::groups_called(roster_, name);
    const Students known = by_id(submission);
    if (submission.system == System::canvas && known.size() == 1) {
      std::erase_if(groups, [&](const sheet::Group& group) {
        return std::ranges::count(group.members, known[0]) == 0;
      });
    } else if (submission.system != System::canvas &&
               std::ranges::count(groups, name, &sheet::Group::name) > 0) {
      std::erase_if(groups, [&](const sheet::Group& group) { return group.name != name; });
    }
    if (groups.empty() && sheet::may_have_group(roster_, name))
      return needs_encoding(name, roster_.groups_origin);
    if (groups.empty()) return std::nullopt;
    if (groups.size() == 1) return Match{.students = groups[0].members, .group = groups[0].name};
    return Match{.doubt =
                     fmt::format("could be the group {} or {}", groups[0].name, groups[1].name)};
  }

  /// The id is a real user's even in a group's files, so only another student's name doubts it.
  Match on_canvas(const Submission& submission) const {
    Match match = among(by_id(submission));
    if (match.doubt.empty() && (submission.name.empty() || match.students[0]->name.empty() ||
                                sheet::has_all_of(submission.name, match.students[0]->name))) {
      return match;
    }
    if (auto group = as_a_group(submission)) return *group;
    if (!match.doubt.empty()) return match;
    if (const Students named = roster_.with_name(submission.name); !named.empty()) {
      match.doubt = fmt::format("has the id of {} on the roster, but the name of {}",
                                match.students[0]->name, named[0]->name);
    } else if (!sheet::may_be_same_unread(submission.name, match.students[0]->name)) {
      match.caution = fmt::format(
          "the files are named {}; if that is a group, --groups gives its other members the grade",
          submission.name);
    }
    return match;
  }

  /// The number may be a group's, or another assignment's, so the name must bear it out.
  Match on_worksheet(const Submission& submission) const {
    Match match = among(by_id(submission));
    const bool numbered = match.doubt.empty();
    if (numbered && sheet::is_same_name(submission.name, match.students[0]->name)) return match;
    if (!submission.name.empty()) {
      if (auto group = as_a_group(submission)) return *group;
    }
    if (!numbered || is_anonymous(submission.name, *match.students[0])) return match;
    const std::string& theirs = match.students[0]->name;
    if (sheet::may_be_same_unread(submission.name, theirs)) return match;
    if (has_unread(submission.name + theirs))
      return needs_encoding(submission.name, roster_.table.origin);
    match.doubt = fmt::format("has the number of {} on the worksheet, but another name",
                              theirs.empty() ? "a participant" : theirs);
    return match;
  }

  /// Blind marking calls everyone "Participant", in the site's language. Before Moodle 4.1, the
  /// group's name and a dash come first.
  bool is_anonymous(const std::string& name, const sheet::Student& student) const {
    if (name.empty()) return true;
    const std::string identifier = sheet::name_key(
        roster_.table.rows[student.rows[0]].cells[*sheet::moodle_identifier(roster_.table)]);
    const std::string word = identifier.substr(0, identifier.find_last_not_of("0123456789") + 1);
    const bool is_everyones = moodle_names_.size() > 1 &&
                              std::ranges::count(moodle_names_, name) == std::ssize(moodle_names_);
    return is_everyones || sheet::name_key(name) == word ||
           sheet::name_key(name.substr(name.rfind('-') + 1)) == word;
  }

  Match as_one_student(const Submission& submission) const {
    const Students found = by_id(submission);
    if (submission.system == System::plain) {
      if (!found.empty()) return among(found);
      if (roster_.may_have_name(submission.id))
        return needs_encoding(submission.id, roster_.table.origin);
      return among(roster_.with_name(submission.id));
    }

    const Students by_email =
        submission.email.empty() ? Students() : roster_.with_key(submission.email);
    const Students others = by_email.empty() ? roster_.with_name(submission.name) : by_email;
    if (!found.empty()) return with_an_id(submission, found, others);
    if (by_email.empty() && !has_rosters_kind_of_id(submission) &&
        roster_.may_have_name(submission.name))
      return needs_encoding(submission.name, roster_.table.origin);
    if (!by_email.empty() || others.size() != 1) return among(others);
    return with_a_name_only(submission, *others[0]);
  }

  /// `others` are those with the submission's address, or else its name.
  static Match with_an_id(const Submission& submission, Students found, const Students& others) {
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

  bool has_rosters_kind_of_id(const Submission& submission) const {
    return id_lead_.at(submission.system) >= 0 && submission.id != submission.email &&
           submission.id != submission.name;
  }

  Match with_a_name_only(const Submission& submission, const sheet::Student& student) const {
    const auto is_address = [](const std::string& key) { return contains(key, "@"); };
    const bool other_id = has_rosters_kind_of_id(submission);
    const bool other_address =
        !submission.email.empty() && std::ranges::any_of(student.keys, is_address);
    if (!other_id && !other_address) return {{&student}};
    return {{&student},
            fmt::format("has the name of {} on the roster, but another {}", student.id,
                        other_id ? "id" : "e-mail address")};
  }

  const Roster& roster_;
  /// Of a system's ids that the roster has over those it lacks: whether it has that kind of id.
  std::map<System, std::ptrdiff_t> id_lead_;
  std::vector<std::string> moodle_names_;
};

}  // namespace

std::vector<Match> match_to_roster(const intake::Download& download, const Roster& roster) {
  const Matcher matcher(download, roster);
  std::vector<Match> matches;
  for (const Submission& submission : download.submissions)
    matches.push_back(matcher.match(submission));
  return matches;
}

}  // namespace overlab::grading
