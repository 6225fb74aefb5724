#pragma once

#include "app/staff/grading/journal.h"
#include "app/staff/grading/machine.h"

namespace overlab::grading {

/// What to do about results that the journal has already.
struct Policy {
  std::string backend;
  std::string rerun;           ///< if set, run again unless the record has this mark
  bool rescore = false;        ///< judge kept traces again even where the rubric is the same
  Machine* machine = nullptr;  ///< with none, nothing is run
};

struct Judged {
  std::optional<Record> record;           ///< nothing if it needs a run that may not be made
  std::optional<check::Checked> checked;  ///< if it was at hand anyway
  std::string note;
  bool ran = false;
  bool worth_retrying = false;  ///< this run was unjudged, perhaps only because of the machine
};

/// Brings one result up to date by the cheapest way that is right: keeps it, scores its trace
/// again, or runs the solution. It takes over a run of the same sources from one of `partners`.
Judged current_result(const Journal& journal, const Policy& policy, const std::string& student,
                      const Lab& lab, const check::Submission& submission,
                      const std::vector<std::string>& partners = {});

}  // namespace overlab::grading
