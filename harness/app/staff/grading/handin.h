#pragma once

#include "app/staff/grading/earlier.h"
#include "app/staff/intake/choose.h"

namespace overlab::grading {

/// All that counts for one person's lab: what is in this download, and what it lacks from before.
struct Handin {
  check::Submission submission;
  Writeups writeups;
  /// By the id of an item with no write-up: where the TA may find it all the same.
  std::map<std::string, std::string> perhaps;
  std::vector<std::string> documents;  ///< those places that are files of this download
  std::vector<intake::FileNote> uses;  ///< of the download's files
  std::vector<std::string> remarks;    ///< for the record
  std::vector<std::string> doubts;     ///< for the TA to look at
  std::string problem;                 ///< why it cannot be judged
};

/// `choice` has found the solution, or else there is `earlier` work.
Handin gather_handin(const Plan& plan, const Lab& lab, const intake::Unpacked& files,
                     const intake::Choice& choice, const intake::ProgramLines& lines,
                     const std::optional<EarlierWork>& earlier);

}  // namespace overlab::grading
