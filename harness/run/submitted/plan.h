#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/project/copy.h"
#include "run/submitted/selection.h"

namespace overlab::submitted {

/// One way to build a program.
struct Plan {
  project::Project project;
  project::Copy copy;
  std::string main;                           ///< its path in the copy
  std::map<std::string, std::string> shown;   ///< the user's name for each path in the copy
  std::map<std::string, std::string> own;     ///< the student's files, by those names
  std::map<std::string, std::string> beside;  ///< those that are not built, but that gave flags
};

/// nvcc is given the program's sources.
Plan direct_plan(const Lab& lab, const Selection& chosen, Tree& tree, const Provided& provided);

/// By the student's recipe or the lab's; nothing if there is neither.
std::optional<Plan> recipe_plan(const Lab& lab, const Selection& chosen, Tree& tree,
                                const Provided& provided);

}  // namespace overlab::submitted
