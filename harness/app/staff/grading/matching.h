#pragma once

#include "app/staff/intake/download.h"
#include "app/staff/sheet/roster.h"

// Whose work a submission is, as far as the download and the roster show it.
namespace overlab::grading {

using Students = std::vector<const sheet::Student*>;

struct Match {
  /// One student, or a group's members. With a doubt, those whom it could be from.
  Students students;
  std::string doubt;    ///< why it goes to none of them
  std::string group;    ///< its name on the roster
  std::string caution;  ///< it goes to them, but the TA should look
  std::string unread;   ///< the file whose encoding must be known to tell whose it is
};

/// One for each of the download's submissions.
std::vector<Match> match_to_roster(const intake::Download& download, const sheet::Roster& roster);

}  // namespace overlab::grading
