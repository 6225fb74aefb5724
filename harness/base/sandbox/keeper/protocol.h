#pragma once

#include "base/sandbox/limits.h"

// What a Process and its keeper say to each other. The keeper's command line is
//   overlab-keeper COUNT [WATCHED_FOLDER...] -- DIRECTORY PROGRAM ARGV0 [ARG...]
// where COUNT descriptors, from 3 up, are the program's, and the keeper's own follow them.
namespace overlab::sandbox::keeper {

enum Slot { control_slot, output_slot, errors_slot, ruleset_slot, slot_count };

/// How the keeper itself confines the program, where bubblewrap does not.
struct Restrictions {
  bool wanted = false;     ///< no privileges, and a filter on system calls
  bool landlock = false;   ///< also the ruleset in its slot
  std::uint32_t user = 0;  ///< also this user and group; 0 stays the keeper's
};

/// The first message on the control socket. Each later one is an int: a signal for the program.
struct Orders {
  Limits limits;
  bool capture = false;
  bool merge = false;
  Restrictions restrictions;
};

constexpr int stop_request = 0;

/// The only reply, sent once the whole tree is gone.
struct Report {
  Ending ending = Ending::exited;
  int code = 0;
  int start_error = 0;       ///< errno, if the program could not be started
  bool interrupted = false;  ///< someone else told the keeper to end: a shutdown, a cancelled job
  bool output_cut = false;
  double cpu_seconds = 0;
};

}  // namespace overlab::sandbox::keeper
