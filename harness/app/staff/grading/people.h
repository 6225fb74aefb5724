#pragma once

#include "app/staff/grading/plan.h"
#include "app/staff/sheet/overrides.h"

// Who is who, and what the TA has decided about them. All of these throw InputError.
namespace overlab::grading {

/// Pairs submissions with roster rows where that is certain. Each member of a group is a person,
/// with the group's submission. `roster` may be null.
std::vector<Person> match_people(const intake::Download& download, const sheet::Roster* roster,
                                 const std::vector<sheet::Override>& overrides,
                                 const std::vector<sheet::Override>& joins = {});

/// By id, else by login, e-mail address or name. `place` starts the message.
Person& find_person(std::vector<Person>& people, const std::string& word, const std::string& place);

/// The members of the group that `word` names, by its name or its id in the download; else none.
std::vector<Person*> find_group(std::vector<Person>& people, const std::string& word,
                                const std::string& place);

/// Fills in each person's decisions. A row that names a group is for all of its members, and a
/// member's own row comes before it.
void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan);

}  // namespace overlab::grading
