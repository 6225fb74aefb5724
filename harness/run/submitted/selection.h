#pragma once

#include <optional>
#include <string>

#include "run/submitted/line.h"
#include "run/submitted/parts.h"
#include "run/submitted/submitted.h"
#include "run/submitted/tree.h"

namespace overlab::submitted {

/// Which of a submission's programs is the lab's.
struct Selection {
  Found found;      ///< without its sources and its digest
  Paths listed;     ///< when a line names several sources: all of them, the main one first
  fs::path recipe;  ///< the one that builds it; may be empty
  fs::path holder;  ///< the file with the student's line; may be empty
  std::string target;
  std::vector<std::string> flags;  ///< of the line
};

/// Throws InputError if one of the request's lines is faulty.
Selection select(const Lab& lab, const Request& request, Tree& tree, const Provided& provided);

}  // namespace overlab::submitted
