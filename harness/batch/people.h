#pragma once

#include "batch/plan.h"
#include "batch/sheet/overrides.h"

// Who is who, and what the TA has decided about them. All of these throw InputError.
namespace overlab::batch {

/// Pairs submissions with roster rows where that is certain. `roster` may be null.
std::vector<Person> match_people(const intake::Download& download, const sheet::Roster* roster,
                                 const std::vector<sheet::Override>& overrides);

/// By id, else by login, e-mail address or name. `place` starts the message.
Person& find_person(std::vector<Person>& people, const std::string& word, const std::string& place);

/// Fills in each person's decisions.
void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan);

}  // namespace overlab::batch
