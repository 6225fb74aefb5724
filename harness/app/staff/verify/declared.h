#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "judge/finding.h"

// The findings that a wrong answer or a starter says it must get.
namespace overlab::verify {

/// Beside a lab's reference, since a comment in the starter would give the answer away.
inline constexpr std::string_view starter_expectations = "starter.expect";

struct Declared {
  Code code = Code::crash;
  Severity severity = Severity::error;
  std::vector<int> lines;  ///< of the main file; any one will do. Empty: anywhere.
  std::string file;  ///< in a solution's folder: the one that `lines` are of, in place of the main
};

/// From `// expect: CODE, ...`, which means its own line, or the next line of code if it stands
/// alone, and `// expect-anywhere: CODE, ...`. A code may follow `warning` or `note`. Throws
/// InputError, naming `origin` and the line.
std::vector<Declared> declared_in_comments(std::string_view source, const std::string& origin);

/// From lines of `CODE: text on the starter's line`, or `CODE` alone. Throws InputError.
std::vector<Declared> declared_for_starter(std::string_view expectations, const std::string& origin,
                                           std::string_view starter);

}  // namespace overlab::verify
