#pragma once

#include "app/staff/grading/journal.h"
#include "app/staff/grading/plan.h"

// A download holds only each student's newest attempt, which may be of one lab, or of one file.
// What it lacks still counts as it was handed in before.
namespace overlab::grading {

/// The text of each write-up, by its item's id.
using Writeups = std::map<std::string, std::string>;

struct EarlierWork {
  fs::path root;         ///< the copy of the sources that the last run kept
  std::string solution;  ///< relative to the root
  Answers answers;
  Writeups writeups;
  bool disputed = false;  ///< a join, or the end of one, leaves open which solution is theirs
};

/// Nothing if the folder has no result for this lab, or it may be that of another with this id.
std::optional<EarlierWork> earlier_work(const Journal& journal, const Person& person,
                                        const Lab& lab);

/// Keeps what `earlier_work` needs besides the result.
void remember_work(const Journal& journal, const Person& person, const Lab& lab,
                   const Writeups& writeups);

}  // namespace overlab::grading
