#pragma once

#include <string>
#include <vector>

namespace overlab::report {

/// For each line of `after`, the index of the line of `before` that it continues, or -1 if it is
/// new. Of texts that differ in over a thousand lines, only the common start and end are matched.
std::vector<int> match_lines(const std::vector<std::string>& before,
                             const std::vector<std::string>& after);

}  // namespace overlab::report
