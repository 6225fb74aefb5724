#pragma once

#include "app/staff/grading/matching.h"
#include "app/staff/grading/plan.h"
#include "app/staff/sheet/overrides.h"

// `join` rows. Two submissions of one student, or the work of two partners, become one submission.
namespace overlab::grading {

/// Takes them out of `overrides`. A row for a manual item that is called "join" stays.
std::vector<sheet::Override> take_joins(std::vector<sheet::Override>& overrides,
                                        const std::vector<Lab>& labs);

/// `senders` and `matches` have one for each submission, and those that are joined give way to
/// one. `people` are what they come to with no join. Throws InputError.
void apply_joins(const std::vector<sheet::Override>& joins, std::vector<Person> people,
                 std::vector<Person>& senders, std::vector<Match>& matches);

/// The download's submissions that a person's work is made of.
std::vector<const intake::Submission*> uploads_of(const Person& person);

}  // namespace overlab::grading
